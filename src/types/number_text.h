#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "types/number_types.h"

/// The default spellings of numbers and booleans, which are Spark's and Java's.
namespace millrace {

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Without the spaces and control characters at its ends, which conversions ignore.
inline std::string_view without_blanks(std::string_view text) {
  while (!text.empty() && static_cast<unsigned char>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

/// A fraction is dropped. Nothing past 20 digits.
std::optional<Int128> parse_integer(std::string_view text);
std::optional<double> parse_double(std::string_view text);
std::optional<float> parse_float(std::string_view text);
/// Rounds half up. Nothing if the value does not fit.
std::optional<Int128> parse_decimal(std::string_view text, DecimalShape shape);
std::optional<bool> parse_boolean(std::string_view text);

constexpr std::uint64_t eight_zeros = 0x3030303030303030;

/// The value of one to eight digits, where eight bytes can be read. Negative for anything else.
inline std::int64_t parse_few_digits(const char* digits, std::size_t count) {
  if (count - 1 >= 8) return -1;
  std::uint64_t word = 0;
  std::memcpy(&word, digits, 8);
  word = (word ^ eight_zeros) << (64 - (8 * count));
  if ((((word + 0x7676767676767676) | word) & 0x8080808080808080) != 0) return -1;
  word = ((word * 2561) >> 8) & 0x00FF00FF00FF00FF;
  word = ((word * 6553601) >> 16) & 0x0000FFFF0000FFFF;
  return static_cast<std::int64_t>((word * 42949672960001) >> 32);
}

/// A printer may write this many bytes. Each returns the end of the text.
constexpr int number_text_room = 64;

/// The eight digits of a value below 10^8, one in each byte, the first in the lowest.
inline std::uint64_t eight_digits(std::uint64_t value) {
  const std::uint64_t fours = (value / 10000) | ((value % 10000) << 32);
  const std::uint64_t high_pairs = ((fours * 10486) >> 20) & 0x0000007F0000007F;
  const std::uint64_t pairs = ((fours - (100 * high_pairs)) << 16) + high_pairs;
  const std::uint64_t tens = ((pairs * 103) >> 10) & 0x000F000F000F000F;
  return tens + ((pairs - (10 * tens)) << 8);
}

/// The last `count` digits, one to eight, of a value below 10^8.
inline char* print_digits(char* out, std::uint64_t value, int count) {
  const std::uint64_t text = (eight_digits(value) | eight_zeros) >> (64 - (8 * count));
  std::memcpy(out, &text, 8);
  return out + count;
}

char* print_many_digits(char* out, std::uint64_t value);

inline char* print_unsigned(char* out, std::uint64_t value) {
  if (value >= 100'000'000) return print_many_digits(out, value);
  const std::uint64_t digits = eight_digits(value);
  const int zeros = std::countr_zero(digits | (std::uint64_t{1} << 56)) / 8;
  const std::uint64_t text = (digits | eight_zeros) >> (8 * zeros);
  std::memcpy(out, &text, 8);
  return out + 8 - zeros;
}

inline char* print_integer(char* out, std::int64_t value) {
  *out = '-';
  const auto bits = static_cast<std::uint64_t>(value);
  return print_unsigned(out + (value < 0 ? 1 : 0), value < 0 ? 0 - bits : bits);
}

/// The shortest digits that read back the same, laid out as Java does: `1.0`, `1.0E7`.
char* print_floating(char* out, double value);
char* print_floating(char* out, float value);
/// With all the digits of its scale.
char* print_decimal(char* out, Int128 value, int scale);

/// The nearest double.
double decimal_to_double(Int128 value, int scale);
/// Goes by the digits that the double prints as, so 1.005 is 1.01 at scale 2.
std::optional<Int128> double_to_decimal(double value, DecimalShape shape);

}  // namespace millrace
