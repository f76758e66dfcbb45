#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace millrace {

/// The positions of `keys` in order, equal ones as they came; with `distinct`, only the first of those.
/// No key is the start of another, and 16 bytes can be read past each.
std::vector<std::uint32_t> order_of_keys(std::span<const std::string_view> keys, bool distinct);

}  // namespace millrace
