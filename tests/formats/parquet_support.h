#pragma once

#include <arrow/array/concatenate.h>

#include "formats/format_support.h"
#include "formats/parquet/reader.h"

namespace millrace::format_tests {

inline const OutputFormat parquet_format = {.kind = OutputFormat::Kind::parquet};

/// Arrow decodes the pages, so it is the judge of what we encode.
inline Batch read_back(const std::string& bytes, std::vector<std::string> wanted = {}) {
  const ScratchFolder folder;
  const InputFile file = input_at(folder.write("in.parquet", bytes));
  if (wanted.empty()) wanted = read_parquet_schema(file)->field_names();
  const std::vector<Batch> batches = read_batches(*open_parquet(file, wanted, {}));
  Batch all;
  for (const Batch& batch : batches) all.rows += batch.rows;
  for (std::size_t column = 0; column < wanted.size() && all.rows > 0; ++column) {
    arrow::ArrayVector parts;
    for (const Batch& batch : batches) parts.push_back(batch.columns[column]);
    all.columns.push_back(checked(arrow::Concatenate(parts)));
  }
  return all;
}

inline void expect_equal(const Batch& actual, const Batch& expected) {
  ASSERT_EQ(actual.columns.size(), expected.columns.size());
  for (std::size_t index = 0; index < actual.columns.size(); ++index) {
    const arrow::Array& column = *expected.columns[index];
    EXPECT_TRUE(actual.columns[index]->Equals(column)) << index << column.Diff(*actual.columns[index]).substr(0, 400);
  }
}

inline Batch every_type() {
  using namespace arrow;
  const TypePtr record = struct_({field("id", int64()), field("tags", list(utf8()))});
  return batch_of({
      array_of(boolean(), "[true, null, false]"),
      array_of(int8(), "[-128, 127, null]"),
      array_of(uint16(), "[65535, 0, 1]"),
      array_of(uint32(), "[4294967295, 0, null]"),
      array_of(uint64(), "[18446744073709551615, 0, null]"),
      array_of(float32(), "[1.5, -0.0, null]"),
      array_of(float64(), "[1e300, -2, 3]"),
      array_of(utf8(), R"(["", null, "a value of more than thirty-two bytes, é"])"),
      array_of(binary(), "[null, null, null]"),
      array_of(fixed_size_binary(3), R"(["abc", null, "def"])"),
      array_of(date32(), "[-1, 20000, null]"),
      array_of(time64(TimeUnit::MICRO), "[1, 2, null]"),
      array_of(timestamp(TimeUnit::NANO, "Asia/Tokyo"), "[1, -2, null]"),
      array_of(decimal128(5, 2), R"(["-999.99", "0.01", null])"),
      array_of(decimal128(18, 0), R"(["-999999999999999999", "1", null])"),
      array_of(decimal128(30, 4), R"(["-12345678901234567890123456.7890", "1.0000", null])"),
      array_of(null(), "[null, null, null]"),
      array_of(list(list(int32())), "[[[1, null], [], null], [], null]"),
      array_of(list(record), R"([[{"id": 1, "tags": ["a", null]}, null, {"tags": []}], null, [{"id": 2}]])"),
      array_of(record, R"([null, {"id": 1}, {"tags": ["b"]}])"),
      array_of(map(utf8(), int32()), R"([[["a", 1], ["b", null]], [], null])"),
  });
}

}  // namespace millrace::format_tests
