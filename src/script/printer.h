#pragma once

#include <string>

#include "script/syntax.h"

namespace millrace::script {

/// The text that was parsed, byte for byte, from the tokens in the tree.
std::string print(const Script& script);
std::string print(const Node& node);

}  // namespace millrace::script
