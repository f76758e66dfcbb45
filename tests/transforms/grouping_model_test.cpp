#include <set>

#include "transforms/model.h"

namespace millrace::model {
namespace {

constexpr int rounds = 6;

std::string word_of(const Row& row) { return text(row.word); }

void expect_groups(const std::string& steps, const Table& given, const Table& seen,
                   const std::function<std::string(const Row&)>& key) {
  Lines expected;
  for (const Table& group : groups_of(seen, key)) expected.push_back(line(key(group[0]), measured(group)));
  expect_rows(fmt::format(fmt::runtime(steps), measures), given, {}, expected);
}

TEST(AggregateModel, HashedAndStreamedGroups) {
  std::mt19937 random(1);
  for (int round = 0; round < rounds; ++round) {
    const Table rows = random_table(random, round, 400);
    const Table sorted = sorted_by_word(rows);
    expect_groups("a aggregate(groupBy(word), {}) ~> out", rows, rows, word_of);
    expect_groups("a aggregate(groupBy(nested), {}) ~> out", rows, rows, nested);
    expect_groups("a aggregate(groupBy(real, number), {}) ~> out", rows, rows,
                  [](const Row& row) { return line(row.real, row.number); });
    expect_groups("a sort(asc(word, true)) ~> s\ns aggregate(groupBy(word), {}) ~> out", rows, sorted, word_of);
    expect_groups("a aggregate(groupBy(word), {}, sortedInput: true) ~> out", sorted, sorted, word_of);
    expect_rows(fmt::format("a aggregate({}) ~> out", measures), rows, {}, {measured(rows)});
  }
}

TEST(AggregateModel, DistinctValuesBesidePlainOnes) {
  std::mt19937 random(2);
  for (int round = 0; round < rounds; ++round) {
    const Table rows = random_table(random, round, 400);
    Lines expected;
    for (const Table& group : groups_of(rows, [](const Row& row) { return text(row.number); })) {
      Lines words;
      for (const Table& same : groups_of(group, word_of)) words.push_back(quoted(same[0].word));
      std::set<double> reals;
      for (const Row& row : group) {
        if (row.real) reals.insert(rank_of(*row.real));
      }
      expected.push_back(line(group[0].number, reals.size(), group.back().id, array(words), words.size()));
    }
    expect_rows(
        "a aggregate(groupBy(number), reals = countDistinct(real), tail = last(id), words = collectUnique(word), "
        "n = countAllDistinct(word)) ~> out",
        rows, {}, expected);
  }
}

TEST(AggregateModel, TheHeaviestOfEachGroup) {
  std::mt19937 random(6);
  const Table rows = random_table(random, 2, 600);
  Lines expected;
  for (Table& group : groups_of(rows, word_of)) {
    std::ranges::stable_sort(group, std::greater(), &Row::number);
    Lines ids;
    for (const Row& row : std::span(group).first(std::min<std::size_t>(3, group.size()))) ids.push_back(text(row.id));
    expected.push_back(line(group[0].word, array(ids)));
  }
  expect_rows("a aggregate(groupBy(word), ids = topN(id, number, 3)) ~> out", rows, {}, expected);
}

TEST(AggregateModel, MomentsAgreeWithTwoPasses) {
  std::mt19937 random(3);
  const Table rows = random_table(random, 1, 400);
  const auto x = [](const Row& row) { return 1e9 + (row.id * row.id % 17); };
  const auto mean_of = [&](const auto& value) {
    double sum = 0;
    for (const Row& row : rows) sum += value(row);
    return sum / static_cast<double>(rows.size());
  };
  const double mean = mean_of(x);
  const double mean_id = mean_of([](const Row& row) { return row.id; });
  const auto moment = [&](int power) {
    return mean_of([&](const Row& row) { return std::pow(x(row) - mean, power); });
  };
  const auto scaled = [](double value) { return std::lround(1000 * value); };
  const double covariance = mean_of([&](const Row& row) { return (x(row) - mean) * (row.id - mean_id); });
  expect_rows(
      "a derive(x = 1e9 + id * id % 17) ~> d\n"
      "d aggregate(v = variancePopulation(x), s = skewness(x), k = kurtosis(x), c = covariancePopulation(x, id)) ~> m\n"
      "m derive(each(match(true()), $$ = toLong(round(1000 * $$)))) ~> out",
      rows, {},
      {line(scaled(moment(2)), scaled(moment(3) / std::pow(moment(2), 1.5)),
            scaled((moment(4) / std::pow(moment(2), 2)) - 3), scaled(covariance))});
}

TEST(PivotModel, ListedAndFoundValues) {
  std::mt19937 random(4);
  for (int round = 0; round < rounds; ++round) {
    const Table rows = random_table(random, round, 300);
    const auto wide = [&](const std::vector<Maybe<int>>& values) {
      Lines lines;
      for (const Table& group : groups_of(rows, word_of)) {
        std::string cells = word_of(group[0]);
        for (const Maybe<int>& value : values) {
          Table cell = group;
          std::erase_if(cell, [&](const Row& row) { return row.number != value; });
          cells = cell.empty() ? cells + " | null | null" : line(cells, cell.size(), nested(cell.back()));
        }
        lines.push_back(cells);
      }
      return lines;
    };
    const std::string step =
        "a pivot(groupBy(word), pivotBy({}), n = count(), tail = last(nested), lateral: true) ~> out";
    expect_rows(fmt::format(fmt::runtime(step), "number, [2, null, -4, 9]"), rows, {}, wide({2, std::nullopt, -4, 9}));
    std::set<Maybe<int>> found;
    for (const Row& row : rows) found.insert(row.number);
    expect_rows(fmt::format(fmt::runtime(step), "number"), rows, {}, wide({found.begin(), found.end()}));
  }
}

TEST(UnpivotModel, ARowForEachValue) {
  std::mt19937 random(5);
  for (int round = 0; round < 3; ++round) {
    const Table rows = random_table(random, round, 300);
    Lines expected;
    for (const Row& row : rows) {
      if (row.number)
        expected.push_back(line(row.id, row.word, nested(row), std::string("number"), Maybe<double>(row.number)));
      if (row.real) expected.push_back(line(row.id, row.word, nested(row), std::string("real"), row.real));
    }
    expect_rows(
        "a unpivot(output(name as string, value as double), ungroupBy(id, word, nested), ignoreNullPivots: true) ~> "
        "out",
        rows, {}, expected);
  }
}

}  // namespace
}  // namespace millrace::model
