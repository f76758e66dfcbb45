#pragma once

#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

namespace millrace {

using Int128 = __int128;
using UInt128 = unsigned __int128;

constexpr int max_decimal_precision = 38;

constexpr std::array<Int128, max_decimal_precision + 1> powers_of_ten = [] {
  std::array<Int128, max_decimal_precision + 1> powers{1};
  for (std::size_t exponent = 1; exponent < powers.size(); ++exponent) powers[exponent] = powers[exponent - 1] * 10;
  return powers;
}();

inline Int128 magnitude_of(Int128 value) { return value < 0 ? -value : value; }

/// Divides by a positive number, with halves rounded away from zero.
inline Int128 divide_half_up(Int128 value, Int128 divisor) {
  const Int128 remainder = magnitude_of(value % divisor);
  return (value / divisor) + (remainder < divisor - remainder ? 0 : (value < 0 ? -1 : 1));
}

/// The digits of a decimal type. Its values are integers that stand for themselves over 10 to the power of `scale`.
struct DecimalShape {
  int precision;
  int scale;

  static DecimalShape of(const arrow::DataType& type) {
    const auto& decimal = static_cast<const arrow::DecimalType&>(type);
    return {decimal.precision(), decimal.scale()};
  }

  /// A value at another scale as one of this shape, rounded half up; nothing if it does not fit.
  std::optional<Int128> fit(Int128 value, int from_scale) const {
    if (from_scale > scale) {
      value = from_scale - scale > max_decimal_precision ? 0 : divide_half_up(value, powers_of_ten[from_scale - scale]);
    } else if (from_scale < scale && value != 0) {
      if (scale - from_scale > precision || magnitude_of(value) >= powers_of_ten[precision - (scale - from_scale)]) {
        return std::nullopt;
      }
      return value * powers_of_ten[scale - from_scale];
    }
    if (magnitude_of(value) >= powers_of_ten[precision]) return std::nullopt;
    return value;
  }
};

/// As Java casts: without the fraction, the nearest limit past the range, and 0 for NaN.
template <class Value>
Value saturated(double value) {
  constexpr Value lowest = std::numeric_limits<Value>::min();
  if (std::abs(value) < -static_cast<double>(lowest)) [[likely]]
    return static_cast<Value>(value);
  if (std::isnan(value)) return 0;
  return value < 0 ? lowest : std::numeric_limits<Value>::max();
}

using arrow::is_decimal;
inline bool is_integral(const arrow::DataType& type) { return arrow::is_integer(type.id()); }
inline bool is_float_or_double(const arrow::DataType& type) {
  return type.id() == arrow::Type::FLOAT || type.id() == arrow::Type::DOUBLE;
}
inline bool is_number(const arrow::DataType& type) {
  return is_integral(type) || is_float_or_double(type) || is_decimal(type);
}
inline bool is_datetime(const arrow::DataType& type) {
  return type.id() == arrow::Type::DATE32 || type.id() == arrow::Type::TIMESTAMP;
}

/// These call `visit` with a zero of the C++ type that holds the column's values.
template <class Visit>
auto visit_signed(const arrow::DataType& type, Visit visit) {
  if (type.byte_width() == 1) return visit(std::int8_t{});
  if (type.byte_width() == 2) return visit(std::int16_t{});
  if (type.byte_width() == 4) return visit(std::int32_t{});
  return visit(std::int64_t{});
}

template <class Visit>
auto visit_integer(const arrow::DataType& type, Visit visit) {
  if (type.id() == arrow::Type::UINT8) return visit(std::uint8_t{});
  if (type.id() == arrow::Type::UINT16) return visit(std::uint16_t{});
  if (type.id() == arrow::Type::UINT32) return visit(std::uint32_t{});
  if (type.id() == arrow::Type::UINT64) return visit(std::uint64_t{});
  return visit_signed(type, visit);
}

template <class Visit>
auto visit_floating(const arrow::DataType& type, Visit visit) {
  return type.id() == arrow::Type::FLOAT ? visit(float{}) : visit(double{});
}

}  // namespace millrace
