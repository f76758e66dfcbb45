#include "types/type_names.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/diagnostic.h"
#include "base/text.h"
#include "types/json_text.h"
#include "types/number_text.h"

namespace millrace {
namespace {

using Id = arrow::Type;

struct Scalar {
  std::string_view name;
  TypePtr type;
  /// What expressions turn it into, if the script lacks it.
  TypePtr computed_as;
};

const std::vector<Scalar>& scalars() {
  using Unit = arrow::TimeUnit;
  static const std::vector<Scalar> all{
      {"string", arrow::utf8()},
      {"boolean", arrow::boolean()},
      {"byte", arrow::int8()},
      {"short", arrow::int16()},
      {"integer", arrow::int32()},
      {"long", arrow::int64()},
      {"float", arrow::float32()},
      {"double", arrow::float64()},
      {"date", arrow::date32()},
      {"timestamp", timestamp_type()},
      {"binary", arrow::binary()},
      {"null", arrow::null()},
      {"unsigned byte", arrow::uint8(), arrow::int16()},
      {"unsigned short", arrow::uint16(), arrow::int32()},
      {"unsigned integer", arrow::uint32(), arrow::int64()},
      {"unsigned long", arrow::uint64(), arrow::decimal128(20, 0)},
      {"timestamp(s)", arrow::timestamp(Unit::SECOND), timestamp_type()},
      {"timestamp(ms)", arrow::timestamp(Unit::MILLI), timestamp_type()},
      {"timestamp(ns)", arrow::timestamp(Unit::NANO), timestamp_type()},
      {"time(s)", arrow::time32(Unit::SECOND), arrow::utf8()},
      {"time(ms)", arrow::time32(Unit::MILLI), arrow::utf8()},
      {"time(us)", arrow::time64(Unit::MICRO), arrow::utf8()},
      {"time(ns)", arrow::time64(Unit::NANO), arrow::utf8()},
  };
  return all;
}

/// A timestamp's zone is no part of the match.
const Scalar& scalar_of(const arrow::DataType& type) {
  static const Scalar fixed_binary{"binary", nullptr, arrow::binary()};
  if (type.id() == Id::FIXED_SIZE_BINARY) return fixed_binary;
  const auto found = std::ranges::find_if(scalars(), [&](const Scalar& scalar) {
    if (scalar.type->id() != type.id()) return false;
    if (type.id() != Id::TIMESTAMP) return scalar.type->Equals(type);
    return static_cast<const arrow::TimestampType&>(*scalar.type).unit() ==
           static_cast<const arrow::TimestampType&>(type).unit();
  });
  if (found == scalars().end()) throw Error("unsupported", "columns of type {} are not supported", type.ToString());
  return *found;
}

/// Files may hold them, and so plans; expressions cannot.
std::vector<TypePtr> carried_types() {
  using enum arrow::TimeUnit::type;
  return {arrow::duration(SECOND), arrow::duration(MILLI), arrow::duration(MICRO), arrow::duration(NANO),
          arrow::date64()};
}

constexpr std::string_view zone_mark = " in ";
constexpr std::string_view json_literal = "json literal";

Json field_type_to_json(const arrow::Field& field) {
  return is_json_literal(field) ? Json(json_literal) : type_to_json(*field.type());
}

std::shared_ptr<arrow::Field> field_from_json(const std::string& name, const Json& type) {
  return type == json_literal ? json_literal_field(name) : arrow::field(name, type_from_json(type));
}

TypePtr scalar_from_text(const std::string& text) {
  const auto number = [](const std::string& part) {
    return static_cast<std::int32_t>(std::clamp<Int128>(parse_integer(part).value_or(-1), -1, INT32_MAX));
  };
  if (const std::size_t open = text.find('('); open != std::string::npos && text.ends_with(')')) {
    const std::vector<std::string> sizes = split_text(text.substr(open + 1, text.size() - open - 2), ',');
    if (text.starts_with("decimal(") && sizes.size() == 2) return decimal_type(number(sizes[0]), number(sizes[1]));
    if (text.starts_with("binary(") && sizes.size() == 1 && number(sizes[0]) > 0)
      return arrow::fixed_size_binary(number(sizes[0]));
  }
  const std::size_t mark = text.find(zone_mark);
  const auto found = std::ranges::find(scalars(), std::string_view(text).substr(0, mark), &Scalar::name);
  if (found == scalars().end()) return nullptr;
  if (mark == std::string::npos) return found->type;
  if (found->type->id() != Id::TIMESTAMP) return nullptr;
  return arrow::timestamp(static_cast<const arrow::TimestampType&>(*found->type).unit(),
                          text.substr(mark + zone_mark.size()));
}

}  // namespace

TypePtr timestamp_type() {
  static const TypePtr type = arrow::timestamp(arrow::TimeUnit::MICRO);
  return type;
}

TypePtr decimal_type(std::int64_t precision, std::int64_t scale) {
  if (precision < 1 || precision > max_decimal_precision || scale < 0 || scale > precision) {
    throw Error("bad-type", "there is no type decimal({},{})", precision, scale)
        .hint("the precision is 1 to {}, and the scale 0 to the precision", max_decimal_precision);
  }
  return arrow::decimal128(static_cast<int>(precision), static_cast<int>(scale));
}

TypePtr scalar_type_named(std::string_view name) {
  const auto found =
      std::ranges::find_if(scalars(), [&](const Scalar& scalar) { return equal_ignoring_case(scalar.name, name); });
  return found == scalars().end() || found->computed_as ? nullptr : found->type;
}

TypePtr computing_type(const TypePtr& type) {
  if (type->id() == Id::LIST) return arrow::list(computing_type(type->field(0)->type()));
  if (type->id() == Id::MAP) {
    const auto& map = static_cast<const arrow::MapType&>(*type);
    return arrow::map(computing_type(map.key_type()), computing_type(map.item_type()));
  }
  if (type->id() == Id::STRUCT) {
    arrow::FieldVector fields;
    for (const auto& field : type->fields()) fields.push_back(field->WithType(computing_type(field->type())));
    return arrow::struct_(fields);
  }
  if (is_decimal(*type)) return type;
  const Scalar& scalar = scalar_of(*type);
  return scalar.computed_as ? scalar.computed_as : scalar.type;
}

std::string type_name(const arrow::DataType& type) {
  if (type.id() == Id::LIST) return type_name(*type.field(0)->type()) + "[]";
  if (type.id() == Id::MAP) {
    const auto& map = static_cast<const arrow::MapType&>(type);
    return fmt::format("[{},{}]", type_name(*map.key_type()), type_name(*map.item_type()));
  }
  if (type.id() == Id::STRUCT) {
    std::vector<std::string> fields;
    for (const auto& field : type.fields())
      fields.push_back(script_name(field->name()) + " as " + type_name(*field->type()));
    return fmt::format("({})", fmt::join(fields, ", "));
  }
  if (is_decimal(type))
    return fmt::format("decimal({},{})", DecimalShape::of(type).precision, DecimalShape::of(type).scale);
  const Scalar& scalar = scalar_of(type);
  return scalar.computed_as ? type_name(*scalar.computed_as) : std::string(scalar.name);
}

std::string script_name(const std::string& name) {
  const auto is_letter = [](char byte) { return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z'); };
  const std::string lowered = ascii_lower(name);
  const bool plain =
      !name.empty() && is_letter(name.front()) && lowered != "true" && lowered != "false" && lowered != "null" &&
      std::ranges::all_of(name, [&](char byte) { return is_letter(byte) || is_digit(byte) || byte == '_'; });
  return plain ? name : "{" + name + "}";
}

Json type_to_json(const arrow::DataType& type) {
  if (type.id() == Id::LIST) return {{"array", field_type_to_json(*type.field(0))}};
  if (type.id() == Id::MAP) {
    const auto& map = static_cast<const arrow::MapType&>(type);
    return {{"key", type_to_json(*map.key_type())}, {"value", field_type_to_json(*map.item_field())}};
  }
  if (type.id() == Id::STRUCT) {
    Json fields = Json::array();
    for (const auto& field : type.fields())
      fields.push_back({{"name", field->name()}, {"type", field_type_to_json(*field)}});
    return {{"struct", std::move(fields)}};
  }
  if (is_decimal(type)) return type_name(type);
  if (type.id() == Id::DURATION || type.id() == Id::DATE64) return type.ToString();
  if (type.id() == Id::FIXED_SIZE_BINARY) return fmt::format("binary({})", type.byte_width());
  const std::string zone = type.id() == Id::TIMESTAMP ? static_cast<const arrow::TimestampType&>(type).timezone() : "";
  return fmt::format("{}{}{}", scalar_of(type).name, zone.empty() ? "" : zone_mark, zone);
}

TypePtr type_from_json(const Json& json) {
  if (json.is_string()) {
    if (TypePtr type = scalar_from_text(json.get<std::string>())) return type;
    for (const TypePtr& type : carried_types()) {
      if (json == type->ToString()) return type;
    }
  } else if (json.contains("array")) {
    return arrow::list(field_from_json("item", json["array"]));
  } else if (json.contains("key") && json.contains("value")) {
    return arrow::map(type_from_json(json["key"]), field_from_json("value", json["value"]));
  } else if (json.contains("struct") && json["struct"].is_array()) {
    arrow::FieldVector fields;
    for (const Json& field : json["struct"]) {
      if (!field.contains("name") || !field["name"].is_string() || !field.contains("type")) {
        throw Error("bad-type", "the field {} needs a name and a type", abbreviated(field.dump()));
      }
      fields.push_back(field_from_json(field["name"].get<std::string>(), field["type"]));
    }
    return arrow::struct_(fields);
  }
  throw Error("bad-type", "there is no type {}", abbreviated(json.dump()))
      .hint("write one such as \"string\", \"long\", \"decimal(10,2)\", \"date\" or \"timestamp\"");
}

}  // namespace millrace
