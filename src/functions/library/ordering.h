#pragma once

#include <cmath>
#include <string_view>

#include "types/number_types.h"
#include "types/row_loop.h"

/// Equality and order as in Spark: NaN equals itself and is above every other number; text goes by code point.
namespace millrace {

template <class Value>
bool same(Value left, Value right) {
  if constexpr (std::is_floating_point_v<Value>) return (left == right) | (std::isnan(left) & std::isnan(right));
  return left == right;
}

/// For text of an `Inputs`, which is padded. Most unequal texts differ in their length or their first eight bytes.
inline bool same(std::string_view left, std::string_view right) {
  std::uint64_t left_start = 0;
  std::uint64_t right_start = 0;
  std::memcpy(&left_start, left.data(), 8);
  std::memcpy(&right_start, right.data(), 8);
  const std::uint64_t mask = left.size() >= 8 ? ~std::uint64_t{0} : (std::uint64_t{1} << (8 * left.size())) - 1;
  const bool starts_alike = (((left_start ^ right_start) & mask) | (left.size() ^ right.size())) == 0;
  if (left.size() * static_cast<std::size_t>(starts_alike) > 8) return left == right;
  return starts_alike;
}

template <class Value>
bool before(Value left, Value right) {
  if constexpr (std::is_floating_point_v<Value>) return !(left >= right) & !std::isnan(left);
  return left < right;
}

/// A column that `visit_comparable` knows, whose values compare as the given ones do. Nested values keep only
/// their equality.
ArrayPtr comparable(const ArrayPtr& column);
Inputs comparable(const Inputs& inputs);

template <class Visit>
auto visit_comparable(const arrow::DataType& type, Visit visit) {
  if (arrow::is_binary_like(type.id())) return visit(std::string_view());
  if (type.id() == arrow::Type::DOUBLE) return visit(double{});
  if (is_decimal(type)) return visit(Int128{});
  return type.byte_width() == 4 ? visit(std::int32_t{}) : visit(std::int64_t{});
}

}  // namespace millrace
