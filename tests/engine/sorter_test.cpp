#include "engine/sorter/sorter.h"

#include <arrow/json/from_string.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "engine/morsels.h"
#include "support/failure_of.h"
#include "support/scratch_folder.h"
#include "types/take.h"

namespace millrace {
namespace {

/// Values of one type in ascending order. Those in one inner list are equal.
struct Scale {
  TypePtr type;
  std::vector<std::vector<std::string>> ranks;
};

std::vector<Scale> scales() {
  const std::string long_start = "\"a prefix that is longer than two rounds of the sort ";
  return {
      {arrow::boolean(), {{"false"}, {"true"}}},
      {arrow::int16(), {{"-32768"}, {"-1"}, {"0"}, {"256"}}},
      {arrow::int64(), {{"-9223372036854775808"}, {"-1"}, {"0"}, {"9223372036854775807"}}},
      {arrow::uint32(), {{"0"}, {"1"}, {"4294967295"}}},
      {arrow::float32(), {{"-Inf"}, {"-1.5"}, {"-0.0", "0.0"}, {"2"}, {"NaN"}}},
      {arrow::float64(), {{"-Inf"}, {"-2"}, {"-1e-300"}, {"-0.0", "0.0"}, {"1e300"}, {"Inf"}, {"NaN"}}},
      {arrow::decimal128(20, 2), {{"\"-100000000000000000.00\""}, {"\"-0.01\""}, {"\"0.00\""}, {"\"2.56\""}}},
      {arrow::date32(), {{"-1"}, {"0"}, {"18000"}}},
      {arrow::utf8(),
       {{"\"\""},
        {R"("\u0000")"},
        {"\"10\""},
        {"\"9\""},
        {"\"B\""},
        {"\"a\""},
        {long_start + "1\""},
        {long_start + "2\""},
        {"\"日本\""}}},
      {arrow::binary(), {{"\"\""}, {R"("\u0000")"}, {R"("\u0000\u0000")"}, {"\"a\""}}},
      {arrow::fixed_size_binary(2), {{R"("\u0000z")"}, {"\"ab\""}, {"\"ba\""}, {"\"é\""}}},
      {arrow::list(arrow::utf8()), {{"[]"}, {"[null]"}, {"[\"\"]"}, {R"(["a"])"}, {R"(["a", ""])"}, {R"(["ab"])"}}},
      {arrow::struct_({arrow::field("a", arrow::int32()), arrow::field("b", arrow::list(arrow::int8()))}),
       {{"[null, null]"}, {"[null, [1]]"}, {"[1, []]"}, {"[1, [-1, 5]]"}, {"[2, null]"}}},
  };
}

std::vector<Batch> sorted(const SortOrder& order, const Batch& all, const Resources& resources) {
  const auto sorter = start_sorter(order, resources);
  // Single rows make more runs than one merge takes, in memory or on disk.
  const std::int64_t size = all.rows > 1000 ? 1 : 37;
  for (std::int64_t first = 0; first < all.rows; first += size) {
    const Batch part = slice(all, first, std::min(size, all.rows - first));
    if (const FollowUp follow_up = sorter->input(0).append(sorter->input(0).prepare(part))) follow_up();
  }
  std::vector<Batch> batches;
  const auto reader = sorter->output();
  while (const auto morsel = reader->next()) morsel->read([&](Batch batch) { batches.push_back(std::move(batch)); });
  return batches;
}

TEST(Sorter, AgreesWithAStableSortOfRanksInMemoryAndSpilled) {
  std::mt19937 random(1);
  const std::vector<Scale> all_scales = scales();
  for (int round = 0; round < 120; ++round) {
    const auto rows = static_cast<std::int32_t>(round == 0 ? 0 : (round < 4 ? 2500 : 0) + (random() % 400));
    SortOrder order{.distinct = round % 3 == 0};
    Batch batch{.rows = rows};
    std::vector<std::vector<int>> ranks(rows);
    for (int column = 0; column < 3; ++column) {
      const Scale& scale = all_scales[random() % all_scales.size()];
      const SortKey key{column, random() % 2 == 0, random() % 2 == 0};
      std::vector<std::string> values;
      for (std::vector<int>& row : ranks) {
        const auto rank = static_cast<int>(random() % (scale.ranks.size() + 1));
        const bool is_null = rank == std::ssize(scale.ranks);
        values.push_back(is_null ? "null" : scale.ranks[rank][random() % scale.ranks[rank].size()]);
        if (column < 2) row.push_back(is_null ? (key.nulls_first ? -99 : 99) : key.descending ? -rank : rank);
      }
      batch.columns.push_back(
          checked(arrow::json::ArrayFromJSONString(scale.type, fmt::format("[{}]", fmt::join(values, ",")))));
      order.types.push_back(scale.type);
      if (column < 2) order.keys.push_back(key);
    }
    std::vector<std::int32_t> expected(rows);
    std::iota(expected.begin(), expected.end(), 0);
    batch.columns.push_back(std::make_shared<arrow::Int32Array>(rows, arrow::Buffer::FromVector(expected)));
    order.types.push_back(arrow::int32());
    const auto ranks_of = [&](std::int32_t row) { return ranks[row]; };
    std::ranges::stable_sort(expected, {}, ranks_of);
    if (order.distinct) expected.erase(std::ranges::unique(expected, {}, ranks_of).begin(), expected.end());

    for (const Resources& resources : {Resources(), Resources{.memory_bytes = 20'000, .morsel_bytes = 300},
                                       Resources{.threads = 2, .memory_bytes = 1}}) {
      Rows rest = expected;
      for (const Batch& got : sorted(order, batch, resources)) {
        ASSERT_LE(got.rows, rest.size());
        const Batch wanted = take(batch, rest.first(got.rows));
        for (std::size_t column = 0; column < got.columns.size(); ++column) {
          ASSERT_TRUE(got.columns[column]->Equals(wanted.columns[column], arrow::EqualOptions().nans_equal(true)))
              << "round " << round << "\n"
              << got.columns[column]->Diff(*wanted.columns[column]);
        }
        rest = rest.subspan(got.rows);
      }
      ASSERT_TRUE(rest.empty()) << "round " << round;
    }
  }
}

TEST(Sorter, SpillsToAFileWithNoNameAndSaysWhenItCannot) {
  const ScratchFolder folder;
  const Batch batch{{checked(arrow::json::ArrayFromJSONString(arrow::int32(), "[3, 1, 2]"))}, 3};
  const SortOrder order{{arrow::int32()}, {{0}}};
  const auto sorter = start_sorter(order, {.memory_bytes = 1, .work_directory = folder.root()});
  sorter->input(0).append(sorter->input(0).prepare(batch))();
  EXPECT_TRUE(folder.entries().empty());
  const Diagnostic failure =
      failure_of([&] { sorted(order, batch, {.memory_bytes = 1, .work_directory = folder.path("absent")}); });
  EXPECT_NE(failure.to_text().find("absent"), std::string::npos) << failure.to_text();
}

}  // namespace
}  // namespace millrace
