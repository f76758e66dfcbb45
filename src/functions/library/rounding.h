#pragma once

#include <cstdint>

#include "types/number_types.h"

namespace millrace {

/// Numbered as `round` numbers them.
enum class Rounding : std::uint8_t { up = 1, down, ceiling, floor, half_up, half_down, half_even, unnecessary };

/// A decimal's value without its last `count` digits. Throws an `Error` if rounding was said to be unnecessary but
/// is not.
Int128 drop_digits(Int128 value, std::int64_t count, Rounding rounding);

/// These round to `places` after the point, or before it if that is negative.
double round_decimal(Int128 value, int scale, int places, Rounding rounding);
/// Goes by the digits that the double prints as, so 2.675 rounds up although it is stored as a little less.
double round_double(double value, int places, Rounding rounding);

}  // namespace millrace
