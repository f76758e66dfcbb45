#pragma once

#include <arrow/csv/api.h>
#include <arrow/table.h>

#include "formats/delimited/reader.h"
#include "formats/format_support.h"

/// What our reader and Arrow's make of delimited text, in one form.
namespace millrace::format_tests {

using Row = std::vector<std::optional<std::string>>;
using Rows = std::vector<Row>;

inline void add_rows(const Batch& batch, Rows& rows) {
  for (std::int64_t index = 0; index < batch.rows; ++index) {
    Row& row = rows.emplace_back();
    for (const ArrayPtr& column : batch.columns) {
      row.emplace_back();
      if (column->IsValid(index)) row.back() = static_cast<const arrow::StringArray&>(*column).GetString(index);
    }
  }
}

/// The names, then the rows.
inline Rows read_file(const InputFile& file, const DelimitedOptions& options, std::int64_t morsel_bytes,
                      int* wrong_cuts = nullptr) {
  const Resources resources{.morsel_bytes = morsel_bytes};
  const std::vector<std::string> names = read_delimited_header(file, options, resources);
  Rows rows = {Row(names.begin(), names.end())};
  for (const Batch& batch : read_batches(*open_delimited(file, options, names, resources), wrong_cuts)) {
    add_rows(batch, rows);
  }
  return rows;
}

inline Rows read_with_arrow(const std::string& text) {
  namespace csv = arrow::csv;
  csv::ConvertOptions convert;
  for (const char* name : {"a", "b", "c"}) convert.column_types[name] = arrow::utf8();
  convert.null_values = {""};
  convert.strings_can_be_null = true;
  convert.quoted_strings_can_be_null = false;
  const auto input = std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(text + "\n"));
  const auto reader = checked(csv::TableReader::Make(arrow::io::default_io_context(), input, {.use_threads = false},
                                                     {.newlines_in_values = true}, convert));
  const auto records = checked(checked(reader->Read())->CombineChunksToBatch());
  Rows rows = {{"a", "b", "c"}};
  add_rows({records->columns(), records->num_rows()}, rows);
  return rows;
}

}  // namespace millrace::format_tests
