#include <random>

#include "formats/parquet_support.h"
#include "support/flow_case.h"
#include "types/keys.h"

namespace millrace::format_tests {
namespace {

/// `c0` is the row's number. The last column has a struct in a struct, which a slice past its start must not shift.
Batch many_rows() {
  Batch kinds = every_type();
  const TypePtr inner = arrow::struct_({arrow::field("n", arrow::int64()), arrow::field("s", arrow::utf8())});
  kinds.columns.push_back(
      array_of(arrow::struct_({arrow::field("inner", inner)}), R"([[[1, "a"]], [null], [[null, "c"]]])"));
  std::mt19937 random(1);
  std::vector<std::int32_t> rows(5000);
  for (std::int32_t& row : rows) row = static_cast<std::int32_t>(random() % 3);
  Batch batch = take(kinds, rows);
  const auto numbers = arrow::Buffer::FromVector(Groups::one_each(batch.rows).of_row);
  batch.columns.insert(batch.columns.begin(), std::make_shared<arrow::Int32Array>(batch.rows, numbers));
  return batch;
}

TEST(EveryType, ComesThroughEachStepUnchanged) {
  const Batch rows = many_rows();
  const std::string file = written(parquet_format, schema_of(rows), {rows});
  const std::string others = "each(match(name != 'c0'), $$ = ";
  const std::string keys = "in select(mapColumn(key = c0)) ~> keys\n";
  const std::vector<std::string> round_trips{
      "in sort(desc(c0, true)) ~> down\ndown sort(asc(c0, true)) ~> same",
      "in, in union(byName: true) ~> twice\ntwice aggregate(groupBy(c0), " + others + "last($$))) ~> same",
      "in aggregate(groupBy(c0), " + others + "first($$)), sortedInput: true) ~> same",
      "in window(over(c0), " + others + "lag($$, 0))) ~> same",
      keys + "in sort(desc(c0, true)) ~> down\nkeys, down join(key == c0) ~> pairs\n" +
          "pairs select(mapColumn(each(match(name != 'key')))) ~> same",
      keys + "in, keys exists(key == c0) ~> same"};
  for (const Resources& resources :
       {Resources{.threads = 1}, Resources{.threads = 4, .memory_bytes = 400'000, .morsel_bytes = 20'000}}) {
    for (const std::string& steps : round_trips) {
      SCOPED_TRACE(steps);
      const JobSettings settings{resources};
      FlowCase flow(settings);
      flow.folder().write("data/lake/in/rows.parquet", file);
      flow.set_script(
          "source(output(c0 as integer), allowSchemaDrift: true, format: 'parquet', folderPath: 'in') ~> inlineIn\n"
          "inlineIn select() ~> in\n" +
          steps +
          "\nsame sink(format: 'parquet', folderPath: 'out', partitionFileNames: ['rows.parquet']) ~> inlineOut");
      ASSERT_EQ(flow.run({"run", ".", "flow"}).find("error"), std::string::npos) << flow.run({"run", ".", "flow"});
      expect_equal(read_back(flow.written("data/lake/out/rows.parquet")), read_back(file));
    }
  }
}

TEST(EveryType, TimestampsMatchToTheNanosecond) {
  const Batch rows = batch_of({array_of(arrow::timestamp(arrow::TimeUnit::NANO), "[1, 2, 3]")});
  const JobSettings settings;
  FlowCase flow(settings);
  flow.folder().write("data/lake/in/rows.parquet", written(parquet_format, schema_of(rows), {rows}));
  flow.set_script(
      "source(output(c0 as timestamp), format: 'parquet', folderPath: 'in') ~> inlineIn\n"
      "inlineIn select(mapColumn(time = c0)) ~> other\nother sink(store: 'cache', keys: ['time']) ~> cache\n"
      "inlineIn, other join(c0 == time) ~> pairs\n"
      "pairs aggregate(joined = count(), cached = sum(size(cache#mlookup(c0)))) ~> out");
  EXPECT_EQ(flow.preview("out"), "joined:long | cached:long\n3 | 3\n");
}

}  // namespace
}  // namespace millrace::format_tests
