#include <set>

#include "transforms/model.h"

namespace millrace::model {
namespace {

/// The row's partition, by `desc(number, false)`.
Table partition_of(const Row& own, Table rows, bool by_word) {
  std::erase_if(rows, [&](const Row& row) { return by_word && row.word != own.word; });
  std::ranges::stable_sort(rows, std::greater(), &Row::number);
  return rows;
}

std::int64_t place_of(const Row& row, const Table& partition) {
  return std::ranges::find(partition, row.id, &Row::id) - partition.begin();
}

void expect_window(const std::string& values, const Table& rows, bool by_word,
                   const std::function<std::string(const Row&, const Table&)>& result) {
  Lines expected;
  for (const Row& row : rows) expected.push_back(line(row.id, result(row, partition_of(row, rows, by_word))));
  expect_rows(
      fmt::format(
          "a window({}desc(number, false), {}) ~> w\nw select(mapColumn(id, each(match(origin == 'w')))) ~> out",
          by_word ? "over(word), " : "", values),
      rows, {}, expected);
}

TEST(WindowModel, PlacesAndNeighbours) {
  std::mt19937 random(1);
  for (int round = 0; round < 6; ++round) {
    const Table rows = random_table(random, round, 300);
    expect_window(
        "n = rowNumber(), r = rank(), d = denseRank(), c = toLong(round(cumeDist() * 1000 + 0.001)), t = nTile(4), "
        "before = lag(nested), after = lead(real, 40, 9.5)",
        rows, round % 2 == 0, [](const Row& own, const Table& partition) {
          const std::int64_t place = place_of(own, partition);
          const auto size = std::ssize(partition);
          const auto higher = std::ranges::count_if(partition, [&](const Row& row) { return row.number > own.number; });
          const auto peers = std::ranges::count(partition, own.number, &Row::number);
          std::set<Maybe<int>> values;
          for (const Row& row : std::span(partition).first(place + 1)) values.insert(row.number);
          std::int64_t tile = 0;
          for (std::int64_t end = 0; end <= place; ++tile) end += (size + 3 - tile) / 4;
          return line(place + 1, higher + 1, values.size(),
                      std::lround((1000 * static_cast<double>(higher + peers) / static_cast<double>(size)) + 0.001),
                      tile, place == 0 ? "null" : nested(partition[place - 1]),
                      place + 40 < size ? partition[place + 40].real : 9.5);
        });
  }
}

TEST(WindowModel, FramesOfRows) {
  std::mt19937 random(2);
  const std::vector<std::pair<Maybe<int>, Maybe<int>>> frames{{-2, 0},    {{}, 0}, {-1, {}}, {3, 60},
                                                              {-70, -35}, {0, 0},  {{}, -1}, {-50, 50}};
  for (int round = 0; const auto& [start, end] : frames) {
    const Table rows = random_table(random, ++round, 160);
    const std::string options = (start ? fmt::format("startRowOffset: {}L, ", *start) : "") +
                                (end ? fmt::format("endRowOffset: {}L, ", *end) : "");
    expect_window(options + std::string(measures), rows, round % 3 == 2, [&](const Row& own, const Table& partition) {
      const auto edge = [&](int offset) {
        return std::clamp<std::int64_t>(place_of(own, partition) + offset, 0, std::ssize(partition));
      };
      return measured(
          {partition.begin() + edge(start.value_or(-999)), partition.begin() + edge(end.value_or(999) + 1)});
    });
  }
}

TEST(WindowModel, FramesOfPeersAndValues) {
  std::mt19937 random(3);
  for (int round = 0; round < 4; ++round) {
    const Table rows = random_table(random, round, 160);
    expect_window(std::string(measures), rows, round % 2 == 0, [](const Row& own, Table frame) {
      std::erase_if(frame, [&](const Row& row) { return row.number < own.number; });
      return measured(frame);
    });
    expect_window(fmt::format("rangeSpecified: true, startRange: -2L, endRange: 1L, {}", measures), rows,
                  round % 2 == 0, [](const Row& own, Table frame) {
                    std::erase_if(frame, [&](const Row& row) {
                      if (!own.number || !row.number) return own.number != row.number;
                      return *row.number > *own.number + 2 || *row.number < *own.number - 1;
                    });
                    return measured(frame);
                  });
  }
}

TEST(WindowModel, DistinctValuesSoFar) {
  std::mt19937 random(5);
  const Table rows = random_table(random, 2, 200);
  expect_window("endRowOffset: 0L, n = countAllDistinct(real), words = collectUnique(word)", rows, false,
                [](const Row& own, Table frame) {
                  frame.resize(place_of(own, frame) + 1);
                  Lines words;
                  for (const Table& same : groups_of(frame, [](const Row& row) { return text(row.word); }))
                    words.push_back(quoted(same[0].word));
                  return line(groups_of(frame, [](const Row& row) { return text(row.real); }).size(), array(words));
                });
}

TEST(RankModel, RowsThatAreInOrderForSomeOrAllOfTheWay) {
  std::mt19937 random(6);
  const Table rows = sorted_by_word(random_table(random, 1, 400));
  for (const std::size_t moved : {0, 1, 40}) {
    Table given = rows;
    std::ranges::rotate(given, given.begin() + static_cast<std::ptrdiff_t>(std::min(moved, given.size())));
    Lines sorted;
    for (const Row& row : sorted_by_word(given)) sorted.push_back(line(row.id, nested(row)));
    expect_rows("a sort(asc(word, true)) ~> s\ns select(mapColumn(id, nested)) ~> out", given, {}, sorted);
    Lines ranked;
    for (const Row& own : given)
      ranked.push_back(
          line(own.id, 1 + std::ranges::count_if(given, [&](const Row& row) { return row.word < own.word; })));
    expect_rows("a window(asc(word, true), r = rank()) ~> w\nw select(mapColumn(id, r)) ~> out", given, {}, ranked);
  }
}

TEST(RankModel, SortsAndRanks) {
  std::mt19937 random(4);
  for (int round = 0; round < 4; ++round) {
    const Table rows = random_table(random, round, 400);
    const bool dense = round % 2 == 1;
    Lines expected;
    std::size_t values = 0;
    for (const Table& peers : groups_of(sorted_by_word(rows), [](const Row& row) { return text(row.word); })) {
      const std::size_t rank = dense ? ++values : expected.size() + 1;
      for (const Row& row : peers) expected.push_back(line(row.id, row.word, row.number, row.real, nested(row), rank));
    }
    expect_rows(fmt::format("a rank(asc(word, true), output(place as long), dense: {}) ~> out", dense), rows, {},
                expected);
  }
}

}  // namespace
}  // namespace millrace::model
