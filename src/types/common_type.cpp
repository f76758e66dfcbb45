#include "types/common_type.h"

#include <algorithm>

#include "types/number_types.h"

namespace millrace {
namespace {

/// The digits before and after the point.
std::pair<int, int> digits_of(const arrow::DataType& type) {
  if (const auto* decimal = dynamic_cast<const arrow::DecimalType*>(&type)) {
    return {decimal->precision() - decimal->scale(), decimal->scale()};
  }
  constexpr double digits_per_bit = 0.30103;
  return {1 + static_cast<int>(digits_per_bit * (type.bit_width() - (arrow::is_signed_integer(type.id()) ? 1 : 0))), 0};
}

TypePtr wider_number(const TypePtr& left, const TypePtr& right) {
  if (arrow::is_floating(left->id()) || arrow::is_floating(right->id())) return arrow::float64();
  const auto [left_whole, left_scale] = digits_of(*left);
  const auto [right_whole, right_scale] = digits_of(*right);
  if (arrow::is_integer(left->id()) && arrow::is_integer(right->id())) {
    if (arrow::is_signed_integer(left->id()) == arrow::is_signed_integer(right->id())) {
      return left->bit_width() > right->bit_width() ? left : right;
    }
    if (left->id() != arrow::Type::UINT64 && right->id() != arrow::Type::UINT64) return arrow::int64();
  }
  const int scale = std::max(left_scale, right_scale);
  const int precision = std::max(left_whole, right_whole) + scale;
  return precision > max_decimal_precision ? arrow::utf8() : arrow::decimal128(precision, scale);
}

bool is_number(const TypePtr& type) { return arrow::is_numeric(type->id()) || arrow::is_decimal(type->id()); }

}  // namespace

TypePtr type_that_holds(const TypePtr& left, const TypePtr& right) {
  using arrow::Type;
  if (left->Equals(right) || right->id() == Type::NA) return left;
  if (left->id() == Type::NA) return right;
  if (is_number(left) && is_number(right)) return wider_number(left, right);
  if (left->id() == Type::DATE32 && right->id() == Type::TIMESTAMP) return right;
  if (left->id() == Type::TIMESTAMP && right->id() == Type::DATE32) return left;
  if (left->id() != right->id()) return arrow::utf8();
  if (left->id() == Type::TIMESTAMP) {
    const auto unit = [](const TypePtr& type) { return static_cast<const arrow::TimestampType&>(*type).unit(); };
    return unit(left) >= unit(right) ? left : right;
  }
  if (left->id() == Type::LIST) return arrow::list(type_that_holds(left->field(0)->type(), right->field(0)->type()));
  if (left->id() != Type::STRUCT) return arrow::utf8();
  arrow::FieldVector fields = left->fields();
  for (const auto& field : right->fields()) {
    const auto same = std::ranges::find(fields, field->name(), &arrow::Field::name);
    same == fields.end() ? fields.push_back(field)
                         : void(*same = field->WithType(type_that_holds((*same)->type(), field->type())));
  }
  return arrow::struct_(fields);
}

}  // namespace millrace
