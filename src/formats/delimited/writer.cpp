#include "formats/delimited/writer.h"

#include <arrow/array/util.h>
#include <arrow/util/bit_util.h>

#include "base/text.h"
#include "formats/delimited/byte_index.h"
#include "formats/delimited/row_scanner.h"
#include "formats/padded_text.h"
#include "types/text_builder.h"
#include "types/value_text.h"

namespace millrace {
namespace delimited {
namespace {

/// A column's text, and where in it are the bytes that keep a value from being copied as it is.
struct IndexedColumn {
  IndexedColumn(ArrayPtr column, std::string_view stop_bytes, std::string_view quote_bytes)
      : text(std::move(column)), stops(text.all(), stop_bytes), quotes(text.all(), quote_bytes) {}

  PaddedText text;
  ByteIndex stops;   ///< The value needs quotes.
  ByteIndex quotes;  ///< Inside quotes, the byte needs an escape.
};

/// What the row loop needs of a column, side by side.
struct Cursor {
  const std::int32_t* offsets;
  const char* bytes;
  const std::uint8_t* validity;  ///< Null if no row is null.
  std::int64_t validity_offset;
  const IndexedColumn* column;
  bool always_quoted;
  /// The next of the column's `stops` and `quotes`, as places in `bytes`; a value that ends before both is plain.
  std::int32_t next_stop = 0;
  std::int32_t next_quote = 0;
  std::int32_t next_special = 0;

  void seek(std::int32_t position) {
    const std::int32_t base = offsets[0];
    if (next_stop <= position) next_stop = base + static_cast<std::int32_t>(column->stops.next(position - base));
    if (next_quote <= position) next_quote = base + static_cast<std::int32_t>(column->quotes.next(position - base));
    next_special = std::min(next_stop, next_quote);
  }
};

char* put(char* output, std::string_view text) { return std::ranges::copy(text, output).out; }

class RowFormatter {
 public:
  RowFormatter(const DelimitedOptions& options, std::vector<std::string> names)
      : options_(options), dialect_(options), row_end_(options.row_delimiter.value_or("\n")), names_(std::move(names)) {
    if (dialect_.escape != Dialect::none) quote_bytes_ += static_cast<char>(dialect_.escape);
    if (quoting()) quote_bytes_ += options.quote;
    stop_bytes_ = options.delimiter.substr(0, 1) + row_end_.substr(0, 1);
    if (!row_end_.empty()) stop_bytes_ += "\r\n";
  }

  std::string opening() const {
    std::string text;
    for (const std::string& line : options_.header_lines) text += line + row_end_;
    if (!options_.header) return text;
    Batch header{.rows = 1};
    TextBuilder builder;
    for (const std::string& name : names_) {
      builder.append(name);
      header.columns.push_back(builder.finish());
    }
    return text.append(view_of(format(header, {})));
  }

  RawBuffer<char> operator()(const Batch& batch) const { return format(batch, options_.quoted_columns); }

 private:
  RawBuffer<char> format(const Batch& batch, const std::vector<int>& quoted_columns) const {
    RawBuffer<char> text;
    if (batch.columns.empty()) return text;
    std::vector<IndexedColumn> columns;
    std::vector<Cursor> cursors;
    columns.reserve(batch.columns.size());
    const auto most_around_value = std::ssize(options_.delimiter) + std::ssize(options_.null_text) + 2;
    std::int64_t most_bytes = batch.rows * (std::ssize(row_end_) + (std::ssize(batch.columns) * most_around_value));
    for (const ArrayPtr& values : batch.columns) {
      const bool quoted =
          quoting() && (options_.quote_all || std::ranges::binary_search(quoted_columns, std::ssize(columns)));
      const IndexedColumn& column = columns.emplace_back(as_text(values), quoted ? "" : stop_bytes_, quote_bytes_);
      const arrow::Array& array = column.text.column();
      Cursor& cursor = cursors.emplace_back(column.text.offsets(), column.text.bytes(),
                                            array.null_count() > 0 ? array.null_bitmap_data() : nullptr, array.offset(),
                                            &column, quoted);
      cursor.seek(cursor.offsets[0]);
      const std::int64_t unescaped = (quoting() ? cursor.next_quote : cursor.next_special) - cursor.offsets[0];
      most_bytes += (2 * std::ssize(column.text.all())) - unescaped;
    }
    char* output = text.make_room(most_bytes);
    text.set_end(std::ranges::any_of(cursors, &Cursor::always_quoted) ? write_rows<true>(cursors, batch.rows, output)
                                                                      : write_rows<false>(cursors, batch.rows, output));
    return text;
  }

  bool quoting() const { return dialect_.quote != Dialect::none; }

  ArrayPtr as_text(const ArrayPtr& column) const {
    if (column->type_id() == arrow::Type::STRING) return column;
    if (column->type_id() == arrow::Type::NA) return checked(arrow::MakeArrayOfNull(arrow::utf8(), column->length()));
    return column_to_text(column, {options_.date_pattern, options_.timestamp_pattern});
  }

  template <bool quotes_some>
  char* write_rows(std::span<Cursor> cursors, std::int64_t rows, char* output) const {
    // Copies, because the bytes written could alias any member.
    const auto quote = static_cast<char>(dialect_.quote);
    const char delimiter = options_.delimiter.c_str()[0];
    const char row_end = row_end_.c_str()[0];
    const bool short_marks = options_.delimiter.size() == 1 && row_end_.size() == 1;
    const std::size_t null_size = options_.null_text.size();
    const bool null_is_nothing = null_size == 0 && cursors.size() > 1;

    for (std::int64_t row = 0; row < rows; ++row) {
      for (Cursor& cursor : cursors) {
        const std::int32_t end = cursor.offsets[row + 1];
        const std::string_view value(cursor.bytes + cursor.offsets[row], cursor.bytes + end);
        const bool quoted = quotes_some && cursor.always_quoted;
        if (cursor.validity != nullptr && !arrow::bit_util::GetBit(cursor.validity, cursor.validity_offset + row)) {
          if (!null_is_nothing) output = write_null(output);
        } else if (end > cursor.next_special || (!quoted && (value.empty() || value.size() == null_size))) {
          output = write_special(cursor, value, output);
        } else {
          if (quoted) *output++ = quote;
          copy_padded(output, value.data(), value.size());
          output += value.size();
          if (quoted) *output++ = quote;
        }
        if (short_marks) [[likely]] {
          *output++ = delimiter;
        } else {
          output = put(output, options_.delimiter);
        }
      }
      if (short_marks) [[likely]] {
        output[-1] = row_end;
      } else {
        output = put(output - options_.delimiter.size(), row_end_);
      }
    }
    return output;
  }

  char* write_null(char* output) const {
    if (!options_.null_text.empty() || !quoting()) return put(output, options_.null_text);
    // Alone in its row it would be a blank line, which readers skip.
    return std::fill_n(output, 2, static_cast<char>(dialect_.quote));
  }

  /// Whether a reader would meet `mark` before the value's end.
  static bool holds(std::string_view value, const std::string& mark) {
    if (mark.empty()) return false;
    if (value.find(mark) != std::string_view::npos) return true;
    const std::string tail(value.substr(value.size() - std::min(value.size(), mark.size() - 1)));
    return (tail + mark).find(mark) < tail.size();
  }

  bool holds_separator(std::string_view value) const {
    return holds(value, options_.delimiter) || holds(value, row_end_) ||
           (!row_end_.empty() && value.find_first_of("\r\n") != std::string_view::npos);
  }

  [[gnu::noinline]] char* write_special(Cursor& cursor, std::string_view value, char* output) const {
    const auto begin = static_cast<std::int32_t>(value.data() - cursor.bytes);
    const auto end = begin + static_cast<std::int32_t>(value.size());
    if (cursor.next_special < begin) cursor.seek(begin);
    const bool exact_stops = options_.delimiter.size() <= 1 && row_end_.size() <= 2 && row_end_[0] <= '\r';
    const bool separated = cursor.next_stop < end && (exact_stops || holds_separator(value));
    const bool has_quote = cursor.next_quote < end &&
                           (dialect_.escape == dialect_.quote || value.find(options_.quote) != std::string_view::npos);
    if (!quoting()) {
      output = write_unquoted(value, separated, output);
    } else if (cursor.always_quoted || separated || has_quote || value.empty() || value == options_.null_text) {
      output = write_quoted(cursor, begin, end, output);
    } else {
      output = put(output, value);
    }
    cursor.seek(end);
    return output;
  }

  char* write_quoted(const Cursor& cursor, std::int32_t begin, std::int32_t end, char* output) const {
    const auto copy_up_to = [&](std::int32_t stop) {
      copy_padded(output, cursor.bytes + begin, stop - begin);
      output += stop - std::exchange(begin, stop);
    };
    const std::int32_t base = cursor.offsets[0];
    *output++ = static_cast<char>(dialect_.quote);
    for (std::int32_t at = cursor.next_quote; at < end;) {
      copy_up_to(at);
      *output++ = static_cast<char>(dialect_.escape);
      at = base + static_cast<std::int32_t>(cursor.column->quotes.next(at + 1 - base));
    }
    copy_up_to(end);
    *output++ = static_cast<char>(dialect_.quote);
    return output;
  }

  char* write_unquoted(std::string_view value, bool separated, char* output) const {
    if (dialect_.escape == Dialect::none) {
      if (!separated) return put(output, value);
      throw Error("needs-quotes", "the value `{}` holds a delimiter or a line break", abbreviated(value))
          .hint("give the output a quote or an escape character, or another delimiter");
    }
    for (const char byte : value) {
      const bool escaped = byte == quote_bytes_[0] || stop_bytes_.find(byte) != std::string::npos;
      if (escaped) *output++ = quote_bytes_[0];
      *output++ = byte;
    }
    return output;
  }

  DelimitedOptions options_;
  Dialect dialect_;
  std::string row_end_;
  std::vector<std::string> names_;
  std::string stop_bytes_;
  std::string quote_bytes_;
};

}  // namespace
}  // namespace delimited

TextLayout delimited_layout(const std::shared_ptr<arrow::Schema>& schema, const DelimitedOptions& options) {
  if (options.delimiter.empty() && schema->num_fields() > 1) {
    throw Error("bad-option", "{} columns cannot be written with no delimiter between them", schema->num_fields())
        .hint("set a column delimiter, or write one column");
  }
  delimited::RowFormatter formatter(options, schema->field_names());
  return {.opening = formatter.opening(), .format_rows = std::move(formatter)};
}

}  // namespace millrace
