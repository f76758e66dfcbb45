#pragma once

#include <nlohmann/json.hpp>

namespace millrace {

/// Definitions, plans and reports. Keys keep the order in which they were written.
using Json = nlohmann::ordered_json;

}  // namespace millrace
