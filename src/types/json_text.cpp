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
  out.append('"');
  while (true) {
    std::size_t plain = 0;
    std::uint64_t marks = 0;
    while (plain < text.size() && (marks = escape_marks(text.data() + plain)) == 0) plain += 8;
    if (marks != 0) plain += std::countr_zero(marks) / 8;
    out.append_padded(text.substr(0, plain));
    if (plain >= text.size()) break;
    append_escape(out, text[plain]);
    text.remove_prefix(plain + 1);
  }
  out.append('"');
}

ArrayPtr quoted(const ArrayPtr& text) {
  return map_rows({text, arrow::utf8()}, [](TextWriter& out, std::string_view value) { append_quoted(out, value); });
}

ArrayPtr field_to_json(const arrow::Field& field, const ArrayPtr& values) {
  return is_json_literal(field) && values->type_id() == arrow::Type::STRING ? values : column_to_json(values);
}

bool has_escapes(std::string_view text) {
  constexpr std::size_t block = 64;  // Of a fixed size and with no branch, so that it becomes vector code.
  std::uint8_t found = 0;
  for (; found == 0 && text.size() >= block; text.remove_prefix(block)) {
    for (std::size_t at = 0; at < block; ++at) found |= static_cast<std::uint8_t>(needs_escape(text[at]));
  }
  return found != 0 || std::ranges::any_of(text, needs_escape);
}

/// Writes the rows of some columns as objects.
class ObjectWriter {
 public:
  ObjectWriter(const arrow::FieldVector& fields, const std::vector<ArrayPtr>& columns, std::int64_t rows)
      : room_(2 * rows) {
    for (std::size_t index = 0; index < fields.size(); ++index) {
      const ArrayPtr& column = columns[index];
      const bool is_plain_text = column->type_id() == arrow::Type::STRING && !is_json_literal(*fields[index]) &&
                                 !has_escapes(all_text(*column));
      const ArrayPtr text = Inputs(is_plain_text ? column : field_to_json(*fields[index], column), arrow::utf8())[0];
      Member& member = members_.emplace_back(text, TextReader(*text), ValidityReader(*text), is_plain_text);
      const std::string key = Json(fields[index]->name()).dump(-1, ' ', false, Json::error_handler_t::replace) +
                              (is_plain_text ? ":\"" : ":");
      member.opening.append(key.data(), std::ssize(key));
      room_ += std::ssize(all_text(*text)) + ((rows - text->null_count()) * (std::ssize(key) + 2));
    }
  }

  /// For all the rows.
  std::int64_t room() const { return room_; }

  char* write(char* out, std::int64_t row) const {
    char* const start = out;
    for (const Member& member : members_) {
      if (!member.validity[row]) continue;
      *out++ = ',';
      out = write_padded(write_padded(out, view_of(member.opening)), member.values.at(row));
      *out = '"';
      out += member.needs_quote ? 1 : 0;
    }
    *start = '{';
    out = std::max(out, start + 1);
    *out = '}';
    return out + 1;
  }

 private:
  struct Member {
    ArrayPtr text;
    TextReader values;
    ValidityReader validity;
    bool needs_quote;
    RawBuffer<char> opening;
  };

  std::vector<Member> members_;
  std::int64_t room_;
};

ArrayPtr structs_to_json(const arrow::StructArray& structs) {
  const ObjectWriter objects(structs.type()->fields(), structs.fields(), structs.length());
  Validity validity(structs.length());
  validity.add_nulls_of(structs);
  return write_texts(validity, arrow::utf8(), objects.room(),
                     [&](char* out, std::int64_t row) { return objects.write(out, row); });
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
