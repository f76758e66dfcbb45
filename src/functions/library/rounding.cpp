#include "functions/library/rounding.h"

#include <array>
#include <charconv>
#include <cmath>

#include "base/diagnostic.h"
#include "types/number_text.h"

namespace millrace {
namespace {

/// `half` is negative, zero or positive as the dropped digits, which are not all zero, compare with a half.
bool rounds_away(Rounding rounding, bool negative, Int128 half, bool odd) {
  switch (rounding) {
    case Rounding::up:
      return true;
    case Rounding::down:
      return false;
    case Rounding::ceiling:
      return !negative;
    case Rounding::floor:
      return negative;
    case Rounding::half_up:
      return half >= 0;
    case Rounding::half_down:
      return half > 0;
    case Rounding::half_even:
      return half > 0 || (half == 0 && odd);
    default:
      throw Error("inexact", "a value needs rounding, which mode 8 of `round` forbids");
  }
}

}  // namespace

Int128 drop_digits(Int128 value, std::int64_t count, Rounding rounding) {
  const bool drops_all = count > max_decimal_precision;
  const Int128 kept = drops_all ? 0 : value / powers_of_ten[count];
  const Int128 dropped = magnitude_of(drops_all ? value : value - (kept * powers_of_ten[count]));
  if (dropped == 0) return kept;
  const Int128 half = drops_all ? -1 : dropped - (powers_of_ten[count] / 2);
  if (!rounds_away(rounding, value < 0, half, (kept & 1) != 0)) return kept;
  return kept + (value < 0 ? -1 : 1);
}

double round_decimal(Int128 value, int scale, int places, Rounding rounding) {
  if (places < scale) value = drop_digits(value, std::int64_t{scale} - places, rounding);
  scale = std::min(scale, places);
  if (scale >= 0 && scale <= max_decimal_precision) return decimal_to_double(value, scale);
  return parse_double(fmt::format("{}e{}", value, -scale)).value_or(0);
}

double round_double(double value, int places, Rounding rounding) {
  if (!std::isfinite(value)) return value;
  std::array<char, number_text_room> text{};
  const char* const end =
      std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::scientific).ptr;
  const std::string_view written(text.data(), end);
  const std::size_t mark = written.find('e');
  constexpr DecimalShape shortest_digits{18, 17};
  const auto exponent = static_cast<int>(parse_integer(written.substr(mark + 1)).value_or(0));
  return round_decimal(parse_decimal(written.substr(0, mark), shortest_digits).value_or(0),
                       shortest_digits.scale - exponent, places, rounding);
}

}  // namespace millrace
