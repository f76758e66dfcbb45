#pragma once

#include <string>
#include <string_view>

#include "script/syntax.h"

namespace millrace::script {

/// The text that was parsed, byte for byte, from the tokens in the tree.
std::string print(const Script& script);
std::string print(const Node& node);

/// `text` in single quotes, as a script must write it.
std::string string_literal(std::string_view text);

}  // namespace millrace::script
