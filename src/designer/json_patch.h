#pragma once

#include <string>
#include <string_view>

#include "designer/spelt_json.h"

namespace millrace::designer {

/// The JSON `text`, changed as little as will make it say `edited`. Members keep their order, and what is new is laid
/// out like its neighbours.
std::string patched_json(std::string_view text, const SpeltJson& edited);

}  // namespace millrace::designer
