#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <optional>
#include <random>

#include "base/text.h"
#include "support/flow_case.h"
#include "support/restless_cluster.h"

/// Seeded rows, and a way to hold a flow to what plain loops make of them.
namespace millrace::model {

template <class Value>
using Maybe = std::optional<Value>;

struct Row {
  int id = 0;
  Maybe<std::string> word;
  Maybe<int> number;
  /// Halves, so that sums are exact; or NaN.
  Maybe<double> real;
};

using Table = std::vector<Row>;
using Lines = std::vector<std::string>;

inline std::string text(const std::string& value) { return value; }
inline std::string text(std::integral auto value) { return fmt::to_string(value); }
inline std::string text(double value) { return std::isnan(value) ? "NaN" : fmt::format("{:.1f}", value); }
template <class Value>
std::string text(const Maybe<Value>& value) {
  return value ? text(*value) : "null";
}
inline std::string line(const auto&... cells) { return fmt::to_string(fmt::join(Lines{text(cells)...}, " | ")); }
inline std::string array(const Lines& items) { return fmt::format("[{}]", fmt::join(items, ",")); }
inline std::string quoted(const Maybe<std::string>& word) { return word ? '"' + *word + '"' : "null"; }

/// The text of the column `nested`, which has a struct in a struct.
inline std::string nested(const Row& row) {
  return fmt::format(R"({{"inner":{{"words":[{}],"numbers":[{}]}}}})", quoted(row.word), text(row.number));
}

/// Compares as the engine does: NaN is above every number, and equal to itself.
inline double rank_of(double value) { return std::isnan(value) ? HUGE_VAL : value; }

/// Round 0 has no rows, and in every third, most have one word.
inline Table random_table(std::mt19937& random, int round, unsigned most_rows) {
  Table rows(round == 0 ? 0 : 1 + (random() % most_rows));
  const unsigned words = 1 + (random() % most_rows);
  for (int id = 0; Row& row : rows) {
    row.id = id++;
    const unsigned word = round % 3 == 2 && random() % 4 != 0 ? 0 : random() % words;
    if (random() % 8 != 0)
      row.word = fmt::format("{}w{}", word % 3 == 0 ? "a start that is long and shared " : "", word);
    if (random() % 8 != 0) row.number = static_cast<int>(random() % 9) - 4;
    if (random() % 8 != 0) row.real = random() % 16 == 0 ? NAN : (static_cast<double>(random() % 9) - 4) / 2;
  }
  return rows;
}

inline Table sorted_by_word(Table rows) {
  std::ranges::stable_sort(rows, {}, &Row::word);
  return rows;
}

/// Plainly; on one and four threads, with so little memory that everything spills; and on a cluster.
inline std::vector<JobSettings> all_settings() {
  std::vector<JobSettings> all{{}, varied_settings().back(), varied_settings().back(), {}, on_cluster(100)};
  all[1].resources.morsel_bytes = 700;
  all[2].resources = {.threads = 4, .memory_bytes = 12'000, .morsel_bytes = 300};
  all[3].resources = {.threads = 1, .memory_bytes = 40'000, .morsel_bytes = 200};
  return all;
}

/// `steps` read the streams `a` and `b`, whose columns are a row's and `nested`, and end in `out`.
inline void expect_rows(const std::string& steps, const Table& a, const Table& b, const Lines& expected) {
  for (const JobSettings& settings : all_settings()) {
    FlowCase flow(settings);
    std::string script;
    for (const auto& [name, rows] : {std::pair{"a", &a}, std::pair{"b", &b}}) {
      std::string file = "id,word,number,real\n";
      const auto cell = [](const auto& value) { return value ? text(value) : ""; };
      for (const Row& row : *rows)
        file += fmt::format("{},{},{},{}\n", row.id, cell(row.word), cell(row.number), cell(row.real));
      flow.give(fmt::format("{}file", name), "delimited", file);
      script += fmt::format(
          "source(output(id as integer, word as string, number as integer, real as double)) ~> {0}file\n"
          "{0}file derive(nested = @(inner = @(words = [word], numbers = [number]))) ~> {0}\n",
          name);
    }
    flow.set_script(script + steps);
    Lines got = split_text(flow.preview("out"), '\n');
    ASSERT_EQ(got[0].find("error["), std::string::npos) << got[0];
    got = {got.begin() + 1, got.end() - 1};
    const auto [wanted_line, got_line] = std::ranges::mismatch(expected, got);
    ASSERT_TRUE(got == expected) << steps << "\nwith " << settings.resources.memory_bytes << " bytes, at row "
                                 << got_line - got.begin()
                                 << "\nwanted: " << (wanted_line == expected.end() ? "" : *wanted_line)
                                 << "\n   got: " << (got_line == got.end() ? "" : *got_line);
  }
}

/// In the order of their first rows.
inline std::vector<Table> groups_of(const Table& rows, const std::function<std::string(const Row&)>& key) {
  std::map<std::string, std::size_t> numbers;
  std::vector<Table> groups;
  for (const Row& row : rows) {
    const auto [entry, is_new] = numbers.try_emplace(key(row), groups.size());
    (is_new ? groups.emplace_back() : groups[entry->second]).push_back(row);
  }
  return groups;
}

/// Some of each kind of aggregate, in a flow and here.
constexpr std::string_view measures =
    "n = count(), reals = count(real), total = sum(number), exact = sum(toDecimal(number, 5, 1)), sum = sum(real), "
    "low = min(word), high = max(real), head = first(word), tail = last(nested), known = last(number, true()), "
    "ids = collect(id)";

inline std::string measured(std::span<const Row> rows) {
  int reals = 0;
  Maybe<int> total;
  Maybe<double> sum;
  Maybe<std::string> low;
  Maybe<double> high;
  Maybe<int> known;
  Lines ids;
  for (const Row& row : rows) {
    if (row.real) ++reals;
    if (row.real) sum = sum.value_or(0) + *row.real;
    if (row.real && (!high || rank_of(*row.real) > rank_of(*high))) high = row.real;
    if (row.number) total = total.value_or(0) + *(known = row.number);
    if (row.word && (!low || row.word < low)) low = row.word;
    ids.push_back(text(row.id));
  }
  return line(rows.size(), reals, total, Maybe<double>(total), sum, low, high,
              rows.empty() ? std::nullopt : rows.front().word, rows.empty() ? "null" : nested(rows.back()), known,
              array(ids));
}

}  // namespace millrace::model
