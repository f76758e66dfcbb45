#include "types/number_text.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.h"

namespace millrace {
namespace {

/// Takes the sign off, and says whether it was a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && is_digit(text[count])) ++count;
  const std::string_view digits(text.data(), count);
  text.remove_prefix(count);
  return digits;
}

struct WrittenNumber {
  bool negative = false;
  std::string_view whole;
  std::string_view fraction;
  std::string_view rest;

  explicit WrittenNumber(std::string_view text) : rest(without_blanks(text)) {
    negative = take_sign(rest);
    whole = take_digits(rest);
    if (!rest.starts_with('.')) return;
    rest.remove_prefix(1);
    fraction = take_digits(rest);
  }
  bool has_digits() const { return !whole.empty() || !fraction.empty(); }
  /// Counting from the first digit written, with zeros on both sides.
  int digit(std::int64_t index) const {
    if (index < 0 || index >= std::ssize(whole) + std::ssize(fraction)) return 0;
    return (index < std::ssize(whole) ? whole[index] : fraction[index - std::ssize(whole)]) - '0';
  }
};

std::optional<std::int64_t> parse_exponent(std::string_view text) {
  if (text.empty()) return 0;
  if (text.front() != 'e' && text.front() != 'E') return std::nullopt;
  text.remove_prefix(1);
  const bool negative = take_sign(text);
  std::uint32_t exponent = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), exponent);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return negative ? -std::int64_t{exponent} : exponent;
}

template <class Value>
std::optional<Value> parse_floating(std::string_view text) {
  text = without_blanks(text);
  const char* const end = text.data() + text.size();
  constexpr auto format = fast_float::chars_format::general | fast_float::chars_format::allow_leading_plus;
  Value value{};
  const auto result = fast_float::from_chars(text.data(), end, value, format);
  if (result.ec == std::errc::invalid_argument) return std::nullopt;
  if (result.ptr == end) return value;
  const bool java_suffix =
      result.ptr + 1 == end && std::string_view("dDfF").find(text.back()) != std::string_view::npos;
  return java_suffix && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

char* print_word(char* out, std::string_view word) { return std::ranges::copy(word, out).out; }

template <class Value>
char* print_shortest(char* out, Value value) {
  if (std::isnan(value)) return print_word(out, "NaN");
  if (std::isinf(value)) return print_word(out, value < 0 ? "-Infinity" : "Infinity");
  const Value size = std::abs(value);
  if (size == 0 || (size >= Value(1e-3) && size < Value(1e7))) {
    char* end = std::to_chars(out, out + number_text_room, value, std::chars_format::fixed).ptr;
    return std::find(out, end, '.') == end ? print_word(end, ".0") : end;
  }
  char* end = std::to_chars(out, out + number_text_room, value, std::chars_format::scientific).ptr;
  char* mark = std::find(out, end, 'e');
  const std::int64_t exponent = parse_exponent({mark, end}).value_or(0);
  return print_integer(print_word(mark, std::find(out, mark, '.') == mark ? ".0E" : "E"), exponent);
}

/// Java reads the digits of any script, such as `１２`, into a decimal, though into no other number.
std::string with_ascii_digits(std::string_view text) {
  const icu::UnicodeString characters = icu::UnicodeString::fromUTF8(text);
  std::string plain;
  for (int at = 0; at < characters.length(); ++at) {
    const int digit = u_charDigitValue(characters[at]);
    plain += static_cast<char>(digit >= 0 ? '0' + digit : std::min<int>(characters[at], 0x7F));
  }
  return plain;
}

constexpr std::int64_t exact_in_double = std::int64_t{1} << 53;

}  // namespace

std::optional<Int128> parse_integer(std::string_view text) {
  const WrittenNumber number(text);
  if (!number.has_digits() || !number.rest.empty()) return std::nullopt;
  Int128 value = 0;
  for (const char digit : number.whole) {
    value = (value * 10) + (digit - '0');
    if (value >= powers_of_ten[20]) return std::nullopt;
  }
  return number.negative ? -value : value;
}

std::optional<double> parse_double(std::string_view text) { return parse_floating<double>(text); }

std::optional<float> parse_float(std::string_view text) { return parse_floating<float>(text); }

std::optional<Int128> parse_decimal(std::string_view text, DecimalShape shape) {
  const WrittenNumber number(text);
  if (!number.rest.empty() && static_cast<unsigned char>(number.rest.front()) > 0x7F) {
    return parse_decimal(with_ascii_digits(text), shape);
  }
  const std::optional<std::int64_t> exponent = parse_exponent(number.rest);
  if (!number.has_digits() || !exponent) return std::nullopt;
  const std::int64_t written = std::ssize(number.whole) + std::ssize(number.fraction);
  if (*exponent == 0 && written <= std::numeric_limits<std::uint64_t>::digits10) {
    std::uint64_t digits = 0;
    for (const std::string_view part : {number.whole, number.fraction}) {
      for (const char digit : part) digits = (digits * 10) + (digit - '0');
    }
    return shape.fit(number.negative ? -Int128{digits} : Int128{digits}, static_cast<int>(number.fraction.size()));
  }
  // Past this many zeros any value but zero has overflowed.
  const std::int64_t kept = std::min(std::ssize(number.whole) + *exponent + shape.scale, written + shape.precision);
  Int128 value = 0;
  for (std::int64_t index = 0; index < kept; ++index) {
    if (value >= powers_of_ten[shape.precision - 1]) return std::nullopt;
    value = (value * 10) + number.digit(index);
  }
  if (number.digit(kept) >= 5) ++value;
  return shape.fit(number.negative ? -value : value, shape.scale);
}

std::optional<bool> parse_boolean(std::string_view text) {
  if (text == "true") return true;
  if (text == "false") return false;
  text = without_blanks(text);
  const auto is_text = [&](std::string_view word) {
    return word.size() == text.size() && equal_ignoring_case(text, word);
  };
  if (std::ranges::any_of(std::array<std::string_view, 5>{"1", "true", "t", "y", "yes"}, is_text)) return true;
  if (std::ranges::any_of(std::array<std::string_view, 5>{"0", "false", "f", "n", "no"}, is_text)) return false;
  return std::nullopt;
}

char* print_many_digits(char* out, std::uint64_t value) {
  return print_digits(print_unsigned(out, value / 100'000'000), value % 100'000'000, 8);
}

char* print_floating(char* out, double value) {
  const double size = std::abs(value);
  if (size >= 1e-3 && size < 1e7) {
    // Two numbers of 15 digits or fewer are never the same double, so these are the shortest if they read back.
    const auto millionths = static_cast<std::int64_t>((size * 1e6) + 0.5);  // NOLINT(bugprone-incorrect-roundings)
    if (static_cast<double>(millionths) / 1e6 == size) {
      *out = '-';
      out = print_unsigned(out + (value < 0 ? 1 : 0), millionths / 1'000'000);
      *out++ = '.';
      const std::uint64_t digits = eight_digits((millionths % 1'000'000) * 100);
      const std::uint64_t text = digits | eight_zeros;
      std::memcpy(out, &text, 8);
      return out + 8 - (std::countl_zero(digits | 1) / 8);
    }
  }
  return print_shortest(out, value);
}

char* print_floating(char* out, float value) { return print_shortest(out, value); }

char* print_decimal(char* out, Int128 value, int scale) {
  if (value < 0) *out++ = '-';
  const Int128 size = magnitude_of(value);
  if (size <= INT64_MAX && scale <= 8) {
    const auto unit = static_cast<std::uint64_t>(powers_of_ten[scale]);
    out = print_unsigned(out, static_cast<std::uint64_t>(size) / unit);
    if (scale == 0) return out;
    *out++ = '.';
    return print_digits(out, static_cast<std::uint64_t>(size) % unit, scale);
  }
  out = fmt::format_to(out, "{}", size / powers_of_ten[scale]);
  return scale == 0 ? out : fmt::format_to(out, ".{:0{}}", size % powers_of_ten[scale], scale);
}

double decimal_to_double(Int128 value, int scale) {
  if (magnitude_of(value) <= exact_in_double && scale <= 18) {
    return static_cast<double>(static_cast<std::int64_t>(value)) /
           static_cast<double>(static_cast<std::int64_t>(powers_of_ten[scale]));
  }
  std::array<char, number_text_room> text{};
  return parse_double({text.data(), print_decimal(text.data(), value, scale)}).value_or(0);
}

std::optional<Int128> double_to_decimal(double value, DecimalShape shape) {
  if (shape.scale <= 18) {
    const double scaled = value * static_cast<double>(static_cast<std::int64_t>(powers_of_ten[shape.scale]));
    if (std::abs(scaled) < 1e12) {
      // Away from a half, the error of the product cannot change the rounding.
      const auto nearest = static_cast<std::int64_t>(scaled + std::copysign(0.5, scaled));
      if (std::abs(scaled - static_cast<double>(nearest)) < 0.499) return shape.fit(nearest, shape.scale);
    }
  }
  std::array<char, number_text_room> text{};
  return parse_decimal({text.data(), print_floating(text.data(), value)}, shape);
}

}  // namespace millrace
