#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/table.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_reader.h>
#include <parquet/statistics.h>

#include <random>

#include "formats/parquet_support.h"
#include "types/take.h"
#include "types/text_builder.h"

namespace millrace::format_tests {
namespace {

std::vector<Batch> slices_of(const Batch& batch, const std::vector<std::int64_t>& sizes) {
  std::vector<Batch> slices;
  for (std::int64_t begin = 0; begin < batch.rows; begin += slices.back().rows) {
    arrow::ArrayVector columns;
    for (const ArrayPtr& column : batch.columns)
      columns.push_back(column->Slice(begin, sizes[slices.size() % sizes.size()]));
    slices.push_back(batch_of(columns));
  }
  return slices;
}

std::shared_ptr<parquet::FileMetaData> footer_of(const std::string& bytes) {
  return parquet::ReadMetaData(std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(bytes)));
}

std::string written_by_arrow(const Batch& batch, const std::shared_ptr<parquet::ArrowWriterProperties>& properties) {
  const auto stream = checked(arrow::io::BufferOutputStream::Create());
  check(parquet::arrow::WriteTable(*arrow::Table::Make(schema_of(batch), batch.columns), arrow::default_memory_pool(),
                                   stream, 1, parquet::default_writer_properties(), properties));
  return checked(stream->Finish())->ToString();
}

TEST(Parquet, KeepsEveryTypeAtAnyBatchSize) {
  std::mt19937 random(3);
  std::vector<std::int32_t> rows(3000);
  for (std::int32_t& row : rows) row = static_cast<std::int32_t>(random() % 3);
  Batch batch{.rows = std::ssize(rows)};
  for (const ArrayPtr& column : every_type().columns) {
    arrow::ArrayVector parts;
    for (const std::int32_t row : rows) parts.push_back(column->Slice(row, 1));
    batch.columns.push_back(checked(arrow::Concatenate(parts)));
  }
  for (const char* codec : {"", "none", "gzip", "zstd", "lz4"}) {
    const OutputFormat format{.kind = OutputFormat::Kind::parquet, .compression = codec};
    expect_equal(read_back(written(format, schema_of(batch), slices_of(batch, {1, 3, 701, 5, 1000}))), batch);
  }
}

TEST(Parquet, KeepsOrderAndValuesAsDictionariesGrowAndGiveWay) {
  std::mt19937 random(4);
  TextBuilder growing;
  TextBuilder sometimes_unique;
  TextBuilder late;
  for (int row = 0; row < 150'000; ++row) {
    growing.append(fmt::format("{:>{}}", (row / 8) + (random() % 4), 70));
    sometimes_unique.append(std::to_string(row / 5000 % 2 == 0 ? random() % 300 : random()));
    row < 9000 ? late.append_null() : late.append(std::to_string(random() % 9));
  }
  const Batch batch = batch_of({growing.finish(), sometimes_unique.finish(), late.finish()});
  const std::vector<Batch> slices = slices_of(batch, {4000, 40'000, 2500});
  expect_equal(read_back(written(parquet_format, schema_of(batch), slices)), batch);

  const std::string in_groups = written(parquet_format, schema_of(batch), slices, {.memory_bytes = 1 << 20});
  EXPECT_GT(footer_of(in_groups)->num_row_groups(), 2);
  expect_equal(read_back(in_groups), batch);
}

TEST(Parquet, RecordsTrueStatistics) {
  const Batch batch =
      batch_of({array_of(arrow::utf8(), R"(["sixteen bytes or more 2", "é", null, "sixteen bytes or more 1"])"),
                array_of(arrow::uint32(), "[4294967295, 7, 9, 8]"), array_of(arrow::float64(), "[1, NaN, 2, 3]")});
  const auto footer = footer_of(written(parquet_format, schema_of(batch), {batch}));
  const auto statistics = [&](int column) { return footer->RowGroup(0)->ColumnChunk(column)->statistics(); };
  EXPECT_EQ(statistics(0)->EncodeMin(), "sixteen bytes or more 1");
  EXPECT_EQ(statistics(0)->EncodeMax(), "é");
  EXPECT_EQ(statistics(0)->null_count(), 1);
  EXPECT_EQ(statistics(1)->EncodeMax(), "\xFF\xFF\xFF\xFF");
  EXPECT_FALSE(statistics(2)->HasMinMax());
}

TEST(Parquet, WritesEmptyStructsUnreadColumnsAndNoRows) {
  const Batch empty = batch_of({array_of(arrow::struct_(arrow::FieldVector{}), "[{}, null]")});
  expect_equal(read_back(written(parquet_format, schema_of(empty), {empty})), batch_of({unread_column(2)}));

  const Batch typed = every_type();
  Batch nulls{.rows = 2};
  for (const ArrayPtr& column : typed.columns)
    nulls.columns.push_back(checked(arrow::MakeArrayOfNull(column->type(), 2)));
  const Batch unread = batch_of(arrow::ArrayVector(typed.columns.size(), unread_column(2)));
  expect_equal(read_back(written(parquet_format, schema_of(typed), {unread})), nulls);
  EXPECT_EQ(footer_of(written(parquet_format, schema_of(typed), {}))->num_rows(), 0);
}

TEST(Parquet, ReadsInt96InTheFinestUnitThatFits) {
  for (const Batch& times :
       {batch_of({array_of(arrow::timestamp(arrow::TimeUnit::NANO), R"(["2024-03-09 08:05:00.1234567", null])")}),
        batch_of({array_of(arrow::timestamp(arrow::TimeUnit::MICRO), R"([null, "9999-12-31 23:59:59.999999"])")})}) {
    const auto properties = parquet::ArrowWriterProperties::Builder().enable_deprecated_int96_timestamps()->build();
    expect_equal(read_back(written_by_arrow(times, properties)), times);
  }
}

TEST(Parquet, ReadsWideDecimalsAsTextAndHalfFloatsAsFloats) {
  const std::string wide = R"([["-12345678901234567890123456789012345678901234.50", null], ["20.00"]])";
  const Batch stored =
      batch_of({array_of(arrow::list(arrow::decimal256(50, 2)), wide), array_of(arrow::float16(), "[1.5, null]")});
  expect_equal(read_back(written_by_arrow(stored, parquet::default_arrow_writer_properties())),
               batch_of({array_of(arrow::list(arrow::utf8()), wide), array_of(arrow::float32(), "[1.5, null]")}));
}

TEST(Parquet, ReadsWantedColumnsInPlainForms) {
  const Batch special = batch_of({array_of(arrow::large_list(arrow::large_utf8()), R"([["a"], null])"),
                                  array_of(arrow::dictionary(arrow::int32(), arrow::utf8()), R"(["b", "b"])"),
                                  array_of(arrow::decimal64(5, 1), R"(["1.5", null])")});
  const std::string bytes =
      written_by_arrow(special, parquet::ArrowWriterProperties::Builder().store_schema()->build());
  expect_equal(
      read_back(bytes, {"c2", "absent", "c1", "c0"}),
      batch_of({array_of(arrow::decimal128(5, 1), R"(["1.5", null])"), unread_column(2),
                array_of(arrow::utf8(), R"(["b", "b"])"), array_of(arrow::list(arrow::utf8()), R"([["a"], null])")}));
  EXPECT_EQ(read_back(bytes, {"absent"}).rows, 2);
  EXPECT_EQ(failure_of([&] { read_back(bytes.substr(0, 100)); }).code, "bad-parquet");
}

}  // namespace
}  // namespace millrace::format_tests
