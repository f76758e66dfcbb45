#include "types/json_text.h"

#include <arrow/util/key_value_metadata.h>

#include "base/json.h"
#include "types/number_text.h"
#include "types/row_loop.h"
#include "types/take.h"
#include "types/value_text.h"

namespace millrace {
namespace {

constexpr const char* literal_key = "millrace.json_literal";

bool needs_escape(char byte) { return byte == '"' || byte == '\\' || static_cast<unsigned char>(byte) < ' '; }

/// The same for eight bytes at once. Only the lowest mark is sure to be true.
std::uint64_t escape_marks(const char* text) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  std::uint64_t word = 0;
  std::memcpy(&word, text, 8);
  const std::uint64_t below = (word - (' ' * ones)) | ((word ^ ('"' * ones)) - ones) | ((word ^ ('\\' * ones)) - ones);
  return below & ~word & (0x80 * ones);
}

void append_escape(TextWriter& out, char byte) {
  const std::size_t found = std::string_view("\"\\\n\r\t\b\f").find(byte);
  out.append('\\');
  if (found == std::string_view::npos) {
    out.append(fmt::format("u{:04x}", static_cast<int>(byte)));
  } else {
    out.append("\"\\nrtbf"[found]);
  }
}

void append_quoted(TextWriter& out, std::string_view text) {
  std::size_t plain = 0;
  while (plain < text.size() && escape_marks(text.data() + plain) == 0) plain += 8;
  while (plain < text.size() && !needs_escape(text[plain])) ++plain;
  out.append('"');
  out.append_padded(text.substr(0, plain));
  for (; plain < text.size(); ++plain)
    needs_escape(text[plain]) ? append_escape(out, text[plain]) : out.append(text[plain]);
  out.append('"');
}

ArrayPtr quoted(const ArrayPtr& text) {
  return map_rows({text, arrow::utf8()}, [](TextWriter& out, std::string_view value) { append_quoted(out, value); });
}

ArrayPtr field_to_json(const arrow::Field& field, const ArrayPtr& values) {
  return is_json_literal(field) && values->type_id() == arrow::Type::STRING ? values : column_to_json(values);
}

ArrayPtr structs_to_json(const arrow::StructArray& structs) {
  std::vector<ArrayPtr> columns;
  std::vector<std::string> keys;
  for (int index = 0; index < structs.num_fields(); ++index) {
    const arrow::Field& field = *structs.type()->field(index);
    columns.push_back(field_to_json(field, structs.field(index)));
    keys.push_back(Json(field.name()).dump(-1, ' ', false, Json::error_handler_t::replace) + ':');
  }
  const Inputs fields(std::move(columns), structs.length(), arrow::utf8());
  std::vector<TextReader> values;
  for (const ArrayPtr& column : fields.columns()) values.emplace_back(*column);
  Validity validity(structs.length());
  validity.add_nulls_of(structs);
  TextWriter out(fields);
  for (std::int64_t row = 0; row < structs.length(); out.end_row(row++)) {
    if (!validity[row]) continue;
    char separator = '{';
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (fields[index]->IsNull(row)) continue;
      out.append(std::exchange(separator, ','));
      out.append(keys[index]);
      out.append_padded(values[index].at(row));
    }
    if (separator == '{') out.append('{');
    out.append('}');
  }
  return out.finish(arrow::utf8(), validity);
}

/// Lists, or maps if there are keys.
ArrayPtr join_items(const ArrayPtr& lists, const ArrayPtr& keys, const ArrayPtr& values) {
  const Inputs items({keys ? keys : values, values}, values->length(), arrow::utf8());
  const TextReader key_text(*items[0]);
  const TextReader value_text(*items[1]);
  return map_rows({lists, arrow::utf8()}, [&](TextWriter& out, ItemRange range) {
    out.append(keys ? '{' : '[');
    for (std::int32_t item = range.begin; item < range.end; ++item) {
      if (item > range.begin) out.append(',');
      if (keys) {
        out.append_padded(key_text.at(item));
        out.append(':');
      }
      values->IsNull(item) ? out.append("null") : out.append_padded(value_text.at(item));
    }
    out.append(keys ? '}' : ']');
  });
}

ArrayPtr lists_to_json(const ArrayPtr& lists) {
  const ArrayPtr items = items_of(*lists);
  if (lists->type_id() == arrow::Type::LIST)
    return join_items(lists, nullptr, field_to_json(*lists->type()->field(0), items));
  return join_items(lists, quoted(column_to_text(field_of(*items, 0))),
                    field_to_json(*items->type()->field(1), field_of(*items, 1)));
}

}  // namespace

std::shared_ptr<arrow::Field> json_literal_field(const std::string& name) {
  return arrow::field(name, arrow::utf8(), arrow::key_value_metadata({literal_key}, {"true"}));
}

bool is_json_literal(const arrow::Field& field) {
  return field.HasMetadata() && field.metadata()->Contains(literal_key);
}

ArrayPtr column_to_json(const ArrayPtr& column) {
  const arrow::DataType& type = *column->type();
  if (type.id() == arrow::Type::STRUCT) return structs_to_json(static_cast<const arrow::StructArray&>(*column));
  if (type.id() == arrow::Type::LIST || type.id() == arrow::Type::MAP) return lists_to_json(compact_lists(column));
  ArrayPtr text = column_to_text(column);
  if (!is_number(type) && type.id() != arrow::Type::BOOL) return quoted(text);
  if (!is_float_or_double(type) || all_text(*text).find_first_of("NI") == std::string_view::npos) return text;
  // JSON has no number for NaN or an infinity.
  return map_rows({text, arrow::utf8()}, [](TextWriter& out, std::string_view number) {
    is_digit(number.back()) ? out.append_padded(number) : append_quoted(out, number);
  });
}

}  // namespace millrace
