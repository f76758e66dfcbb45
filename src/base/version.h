#pragma once

namespace millrace {

/// CMake and the packages read it from here.
constexpr const char* version = "0.1.0";

}  // namespace millrace
