#include "types/conversion.h"

#include "base/diagnostic.h"
#include "base/text.h"
#include "types/json_text.h"
#include "types/row_loop.h"
#include "types/take.h"
#include "types/text_builder.h"
#include "types/type_names.h"

namespace millrace {
namespace {

using Id = arrow::Type;

bool is_castable(const arrow::DataType& type) {
  return is_number(type) || is_datetime(type) || arrow::is_time(type.id()) || type.id() == Id::BOOL;
}

/// The field of that name, else one that differs only in case, else -1.
int matching_field(const arrow::DataType& structure, const std::string& name) {
  int found = -1;
  for (int index = 0; index < structure.num_fields(); ++index) {
    const std::string& candidate = structure.field(index)->name();
    if (candidate == name) return index;
    if (found < 0 && equal_ignoring_case(candidate, name)) found = index;
  }
  return found;
}

/// The field for values that may be unread, or hold unread fields.
std::shared_ptr<arrow::Field> field_for(const std::shared_ptr<arrow::Field>& field, const arrow::Array& values) {
  return field->type() == values.type() ? field : field->WithType(values.type());
}

ArrayPtr convert_part(const ArrayPtr& part, const TypePtr& type, const ConversionRules& rules) {
  return part->type_id() == Id::NA && !rules.for_expression ? part : convert(part, type, rules);
}

ArrayPtr as_binary(const arrow::Array& fixed) {
  TextBuilder values;
  for (const auto value : static_cast<const arrow::FixedSizeBinaryArray&>(fixed))
    value ? values.append(*value) : values.append_null();
  return values.finish(arrow::binary());
}

ArrayPtr convert_struct(const ArrayPtr& column, const TypePtr& type, const ConversionRules& rules, bool by_position) {
  const auto& structs = static_cast<const arrow::StructArray&>(*column);
  arrow::FieldVector fields;
  std::vector<ArrayPtr> children;
  for (const auto& field : type->fields()) {
    const int found = by_position ? static_cast<int>(fields.size()) : matching_field(*column->type(), field->name());
    children.push_back(found < 0 ? null_column(field->type(), column->length())
                                 : convert_part(structs.field(found), field->type(), rules));
    fields.push_back(field_for(field, *children.back()));
  }
  Validity validity(column->length());
  validity.add_nulls_of(*column);
  return validity.finish(arrow::struct_(fields), {}, children);
}

ArrayPtr convert_nested(const ArrayPtr& column, const TypePtr& type, const ConversionRules& rules) {
  if (type->id() == Id::STRUCT) return convert_struct(column, type, rules, false);
  const ArrayPtr lists = compact_lists(column);
  const auto& item = type->field(0);
  if (type->id() == Id::LIST) {
    const ArrayPtr items = convert_part(items_of(*lists), item->type(), rules);
    return with_items(*lists, items, arrow::list(field_for(item, *items)));
  }
  const ArrayPtr entries = convert_struct(items_of(*lists), item->type(), rules, true);
  if (field_of(*entries, 0)->null_count() > 0) {
    throw Error("wrong-type", "a key of a map does not convert to {}", type_name(*item->type()->field(0)->type()));
  }
  return with_items(*lists, entries, std::make_shared<arrow::MapType>(field_for(item, *entries)));
}

}  // namespace

void ConversionRules::add_pattern(const arrow::DataType& type, std::string_view pattern, std::string_view locale) {
  if (is_datetime(type)) date_patterns.emplace_back(pattern, locale);
  if (is_number(type)) number_patterns.emplace_back(pattern, locale);
}

bool can_convert(const arrow::DataType& from, const arrow::DataType& to) {
  if (from.id() == Id::NA || to.id() == Id::NA || to.id() == Id::STRING || from.Equals(to)) return true;
  if (from.id() == Id::FIXED_SIZE_BINARY) return to.id() == Id::BINARY;
  if (from.id() == Id::STRING) return is_castable(to) || to.id() == Id::BINARY;
  if (is_castable(from)) return is_castable(to) && (to.id() != Id::DATE32 || from.id() == Id::TIMESTAMP);
  if (from.id() != to.id()) return false;
  if (to.id() == Id::LIST) return can_convert(*from.field(0)->type(), *to.field(0)->type());
  if (to.id() == Id::MAP) {
    const auto& source = static_cast<const arrow::MapType&>(from);
    const auto& target = static_cast<const arrow::MapType&>(to);
    return can_convert(*source.key_type(), *target.key_type()) && can_convert(*source.item_type(), *target.item_type());
  }
  return to.id() == Id::STRUCT && std::ranges::all_of(to.fields(), [&](const auto& field) {
           const int found = matching_field(from, field->name());
           return found < 0 || can_convert(*from.field(found)->type(), *field->type());
         });
}

ArrayPtr convert(const ArrayPtr& column, const TypePtr& type, const ConversionRules& rules) {
  const arrow::DataType& from = *column->type();
  if (from.Equals(*type, /*check_metadata=*/true)) return column;
  if (from.id() == Id::NA || type->id() == Id::NA) return null_column(type, column->length());
  if (!can_convert(from, *type))
    throw Error("wrong-type", "{} does not convert to {}", type_name(from), type_name(*type));
  if (from.id() == Id::FIXED_SIZE_BINARY) return convert(as_binary(*column), type, rules);
  if (type->id() == Id::STRING)
    return arrow::is_nested(from.id()) ? column_to_json(column) : print_scalars(column, rules);
  if (from.id() == Id::STRING) return parse_scalars(column, type, rules);
  return arrow::is_nested(from.id()) ? convert_nested(column, type, rules) : cast_scalars(column, type, rules);
}

}  // namespace millrace
