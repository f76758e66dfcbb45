#include "functions/value_json.h"

#include <arrow/array/concatenate.h>
#include <fmt/ranges.h>

#include "functions/expression_node.h"
#include "functions/type_rules.h"
#include "types/json_text.h"
#include "types/take.h"
#include "types/value_text.h"

namespace millrace {
namespace {

using Id = arrow::Type;

std::string scalar_text(const ArrayPtr& value) {
  if (value->type_id() != Id::BINARY) return std::string(all_text(*column_to_text(value)));
  std::string hex;
  for (const char byte : all_text(*value)) hex += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return hex;
}

ArrayPtr scalar_from_text(const std::string& text, const TypePtr& type) {
  if (type->id() != Id::BINARY) return convert_column(text_constant(text).node().value, type);
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); at += 2)
    bytes += static_cast<char>(std::stoi(text.substr(at, 2), nullptr, 16));
  return retyped(text_constant(bytes).node().value, type);
}

ArrayPtr joined(const std::vector<ArrayPtr>& values, const TypePtr& type) {
  return values.empty() ? null_column(type, 0) : checked(arrow::Concatenate(values));
}

ArrayPtr one_list(const ArrayPtr& items, const TypePtr& type) {
  RawBuffer<std::int32_t> offsets;
  offsets.push_back(0);
  offsets.push_back(static_cast<std::int32_t>(items->length()));
  return Validity(1).finish(type, {offsets.finish()}, {items});
}

}  // namespace

std::string value_to_json(const ArrayPtr& value, Numbers numbers) {
  if (value->null_count() > 0) return "null";
  const arrow::DataType& type = *value->type();
  std::vector<std::string> parts;
  const auto add_member = [&](const std::string& key, const ArrayPtr& member) {
    parts.push_back(Json(key).dump() + ':' + value_to_json(member, numbers));
  };
  if (type.id() == Id::STRUCT) {
    for (int index = 0; index < type.num_fields(); ++index)
      add_member(type.field(index)->name(), field_of(*value, index));
  } else if (arrow::is_nested(type.id())) {
    const ItemRange range = Reader<ItemRange>(*value)[0];
    for (std::int32_t index = range.begin; index < range.end; ++index) {
      const ArrayPtr item = items_of(*value)->Slice(index, 1);
      type.id() == Id::MAP ? add_member(scalar_text(field_of(*item, 0)), field_of(*item, 1))
                           : parts.push_back(value_to_json(item, numbers));
    }
    if (type.id() == Id::LIST) return fmt::format("[{}]", fmt::join(parts, ","));
  } else if (numbers == Numbers::bare && type.id() != Id::BINARY) {
    return std::string(all_text(*column_to_json(value)));
  } else {
    return Json(scalar_text(value)).dump();
  }
  return fmt::format("{{{}}}", fmt::join(parts, ","));
}

ArrayPtr value_from_json(const Json& json, const TypePtr& type) {
  if (json.is_null()) return null_column(type, 1);
  if (!arrow::is_nested(type->id())) return scalar_from_text(json.get<std::string>(), type);
  std::vector<ArrayPtr> values;
  if (type->id() == Id::STRUCT) {
    for (const auto& field : type->fields()) values.push_back(value_from_json(json.at(field->name()), field->type()));
    return Validity(1).finish(type, {}, values);
  }
  for (const Json& item : json) values.push_back(value_from_json(item, item_type(*type)));
  const ArrayPtr items = joined(values, item_type(*type));
  if (type->id() == Id::LIST) return one_list(items, type);
  std::vector<ArrayPtr> keys;
  for (const auto& entry : json.items()) keys.push_back(scalar_from_text(entry.key(), key_type(*type)));
  return one_list(Validity(items->length()).finish(type->field(0)->type(), {}, {joined(keys, key_type(*type)), items}),
                  type);
}

}  // namespace millrace
