#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "factory/json_access.h"

namespace millrace {

/// An `integer_property` that counts something, and so is neither negative nor large enough to overflow a time.
inline std::int64_t count_property(const Json& object, std::string_view name, std::int64_t fallback,
                                   std::int64_t least = 0,
                                   std::int64_t most = std::numeric_limits<std::int32_t>::max()) {
  const std::int64_t count = integer_property(object, name, fallback);
  if (count >= least && count <= most) return count;
  throw Error("bad-option", "`{}` must be from {} to {}, not {}", name, least, most, count);
}

}  // namespace millrace
