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

/// Most unequal texts differ in their length or their first eight bytes, which are tested without a branch.
/// For text of an `Inputs`, which is padded.
class TextStart {
 public:
  explicit TextStart(std::string_view text)
      : size_(text.size()),
        word_(word_of(text)),
        mask_(text.size() >= 8 ? ~std::uint64_t{0} : (std::uint64_t{1} << (8 * text.size())) - 1) {}

  bool matches(std::string_view other) const {
    return (((word_of(other) ^ word_) & mask_) | (other.size() ^ size_)) == 0;
  }

 private:
  static std::uint64_t word_of(std::string_view text) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data(), 8);
    return word;
  }

  std::size_t size_;
  std::uint64_t word_;
  std::uint64_t mask_;
};

inline bool same(std::string_view left, std::string_view right) {
  const bool starts_alike = TextStart(left).matches(right);
  return left.size() * static_cast<std::size_t>(starts_alike) > 8 ? left == right : starts_alike;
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
