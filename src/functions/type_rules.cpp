#include "functions/type_rules.h"

#include <algorithm>

#include "base/diagnostic.h"
#include "base/text.h"
#include "functions/registry.h"
#include "types/conversion.h"
#include "types/type_names.h"

namespace millrace {
namespace {

using Id = arrow::Type;

TypePtr common_number_type(const TypePtr& left, const TypePtr& right) {
  const bool has_decimal = is_decimal(*left) || is_decimal(*right);
  if (is_float_or_double(*left) || is_float_or_double(*right)) {
    return has_decimal || left->id() == Id::DOUBLE || right->id() == Id::DOUBLE ? arrow::float64() : arrow::float32();
  }
  if (!has_decimal) return left->byte_width() > right->byte_width() ? left : right;
  const DecimalShape first = decimal_shape_of(*left);
  const DecimalShape second = decimal_shape_of(*right);
  const int whole = std::max(first.precision - first.scale, second.precision - second.scale);
  const int scale = std::min(std::max(first.scale, second.scale), max_decimal_precision - whole);
  return arrow::decimal128(whole + scale, scale);
}

TypePtr common_struct_type(const arrow::DataType& left, const arrow::DataType& right) {
  if (left.num_fields() != right.num_fields()) return nullptr;
  arrow::FieldVector fields;
  for (int index = 0; index < left.num_fields(); ++index) {
    const TypePtr type = common_type(left.field(index)->type(), right.field(index)->type());
    if (!type || !equal_ignoring_case(left.field(index)->name(), right.field(index)->name())) return nullptr;
    fields.push_back(arrow::field(left.field(index)->name(), type));
  }
  return arrow::struct_(fields);
}

}  // namespace

TypePtr common_type(const TypePtr& left, const TypePtr& right) {
  if (right->id() == Id::NA || left->Equals(*right)) return left;
  if (left->id() == Id::NA) return right;
  if (is_number(*left) && is_number(*right)) return common_number_type(left, right);
  if (is_datetime(*left) && is_datetime(*right)) return timestamp_type();
  if (left->id() != right->id() || !arrow::is_nested(left->id())) return nullptr;
  if (left->id() == Id::STRUCT) return common_struct_type(*left, *right);
  const TypePtr item = common_type(item_type(*left), item_type(*right));
  if (!item) return nullptr;
  if (left->id() == Id::LIST) return arrow::list(item);
  const TypePtr key = common_type(key_type(*left), key_type(*right));
  return key ? arrow::map(key, item) : nullptr;
}

bool widens_to(const TypePtr& from, const TypePtr& to) {
  const TypePtr common = common_type(to, from);
  return common && common->Equals(*to);
}

DecimalShape decimal_shape_of(const arrow::DataType& type) {
  if (is_decimal(type)) return DecimalShape::of(type);
  return {(5 * type.byte_width() + 1) / 2, 0};  // 3, 5, 10 and 20 digits
}

const TypePtr& item_type(const arrow::DataType& collection) {
  const TypePtr& item = collection.field(0)->type();
  return collection.id() == Id::MAP ? item->field(1)->type() : item;
}

const TypePtr& key_type(const arrow::DataType& map) { return map.field(0)->type()->field(0)->type(); }

Expression converted(const Expression& expression, const TypePtr& type) {
  if (expression.type()->Equals(*type)) return expression;
  if (!can_convert(*expression.type(), *type)) {
    throw Error("wrong-type", "{} does not convert to {}", type_name(*expression.type()), type_name(*type));
  }
  return make_call(*overloads_of("{convert}").front(), {expression}, type);
}

TypePtr unify(std::vector<Expression>& values, std::string_view they) {
  TypePtr type = arrow::null();
  for (const Expression& value : values) {
    const TypePtr common = common_type(type, computing_type(value.type()));
    if (!common) {
      throw Error("wrong-type", "{} need one type, but there are {} and {}", they, type_name(*type),
                  type_name(*value.type()))
          .hint("convert some of them, with toString or its kin");
    }
    type = common;
  }
  for (Expression& value : values) value = converted(value, type);
  return type;
}

}  // namespace millrace
