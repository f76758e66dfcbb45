#include "transforms/model.h"

namespace millrace::model {
namespace {

struct Condition {
  std::string text;
  bool (*holds)(const Row& left, const Row& right);
};

const std::vector<Condition>& conditions() {
  static const std::vector<Condition> all{
      {"a@word == b@word", [](const Row& a, const Row& b) { return a.word && a.word == b.word; }},
      {"b@word === a@word && a@number < b@number",
       [](const Row& a, const Row& b) { return a.word == b.word && a.number && b.number && a.number < b.number; }},
      {"a@real == b@real && toLong(a@number) == b@number + 1",
       [](const Row& a, const Row& b) {
         return a.real && b.real && rank_of(*a.real) == rank_of(*b.real) && b.number && a.number == *b.number + 1;
       }},
      {"a@nested == b@nested", [](const Row& a, const Row& b) { return nested(a) == nested(b); }},
      {"(a@id + 3 * b@id) % 41 == 0", [](const Row& a, const Row& b) { return (a.id + (3 * b.id)) % 41 == 0; }},
  };
  return all;
}

constexpr std::string_view shown =
    "\nj select(mapColumn(x = a@id, left = a@nested, y = b@id, right = b@nested)) ~> out";

std::string pair_line(const Row* left, const Row* right) {
  const auto side = [](const Row* row) { return row == nullptr ? "null | null" : line(row->id, nested(*row)); };
  return line(side(left), side(right));
}

Lines joined(const Table& a, const Table& b, const Condition& condition, const std::string& type) {
  Lines lines;
  std::vector<bool> is_matched(b.size());
  for (const Row& left : a) {
    const std::size_t before = lines.size();
    for (std::size_t index = 0; index < b.size(); ++index) {
      if (!condition.holds(left, b[index])) continue;
      lines.push_back(pair_line(&left, &b[index]));
      is_matched[index] = true;
    }
    if (lines.size() == before && (type == "left" || type == "outer")) lines.push_back(pair_line(&left, nullptr));
  }
  for (std::size_t index = 0; index < b.size(); ++index) {
    if (!is_matched[index] && (type == "right" || type == "outer")) lines.push_back(pair_line(nullptr, &b[index]));
  }
  return lines;
}

Table matches_of(const Row& left, Table right, const Condition& condition) {
  std::erase_if(right, [&](const Row& row) { return !condition.holds(left, row); });
  return right;
}

TEST(JoinModel, EveryTypeAndKindOfCondition) {
  std::mt19937 random(1);
  const Lines types{"outer", "inner", "left", "right"};
  for (int round = 0; round < 20; ++round) {
    const Table a = random_table(random, round, 90);
    const Table b = random_table(random, round == 4 ? 0 : round + 3, 110);
    const Condition& condition = conditions()[round % conditions().size()];
    const std::string& type = types[round % types.size()];
    expect_rows(fmt::format("a, b join({}, joinType: '{}') ~> j{}", condition.text, type, shown), a, b,
                joined(a, b, condition, type));
  }
}

TEST(JoinModel, SortedInputsGiveTheSameRows) {
  std::mt19937 random(2);
  for (int round = 0; round < 6; ++round) {
    const Table a = random_table(random, round, 90);
    const Table b = random_table(random, round + 3, 150);
    const Condition& condition = conditions()[round % 2];
    const Lines expected = joined(sorted_by_word(a), sorted_by_word(b), condition, "outer");
    expect_rows(fmt::format("a, b join({}, joinType: 'outer', sortedInput: true) ~> j{}", condition.text, shown),
                sorted_by_word(a), sorted_by_word(b), expected);
    expect_rows(
        fmt::format(
            "a sort(asc(word, true)) ~> sa\nb sort(asc(word, true)) ~> sb\nsa, sb join({}, joinType: 'outer') ~> j{}",
            condition.text, shown),
        a, b, expected);
  }
}

TEST(JoinModel, AStreamJoinsItself) {
  std::mt19937 random(3);
  const Table a = random_table(random, 1, 200);
  expect_rows(
      "a select() ~> copy\na, copy join(a@word == copy@word, joinType: 'outer') ~> j\n"
      "j select(mapColumn(x = a@id, left = a@nested, y = copy@id, right = copy@nested)) ~> out",
      a, {}, joined(a, a, conditions()[0], "outer"));
}

TEST(LookupModel, PicksOneMatch) {
  std::mt19937 random(4);
  const Lines pickups{"any", "first", "last"};
  for (int round = 0; round < 15; ++round) {
    const Table a = random_table(random, round, 120);
    const Table b = random_table(random, round + 3, 160);
    const Condition& condition = conditions()[round % conditions().size()];
    const std::string& pickup = pickups[round % pickups.size()];
    Lines expected;
    for (const Row& left : a) {
      Table matches = matches_of(left, b, condition);
      if (pickup != "any") std::ranges::stable_sort(matches, std::greater(), &Row::number);
      expected.push_back(pair_line(&left, matches.empty()    ? nullptr
                                          : pickup == "last" ? &matches.back()
                                                             : matches.data()));
    }
    expect_rows(fmt::format("a, b lookup({}, multiple: false, pickup: '{}', desc(b@number, false)) ~> j{}",
                            condition.text, pickup, shown),
                a, b, expected);
  }
}

TEST(ExistsModel, KeepsOrMarksRowsWithAMatch) {
  std::mt19937 random(5);
  for (int round = 0; round < 10; ++round) {
    const Table a = random_table(random, round, 120);
    const Table b = random_table(random, round + 3, 160);
    const Condition& condition = conditions()[round % conditions().size()];
    const bool negates = round % 2 == 1;
    Lines kept;
    Lines marked;
    for (const Row& left : a) {
      const bool is_missing = matches_of(left, b, condition).empty();
      if (is_missing == negates) kept.push_back(line(left.id, left.word, left.number, left.real, nested(left)));
      marked.push_back(line(left.id, is_missing, std::ranges::count(a, left.word, &Row::word) > 1));
    }
    expect_rows(fmt::format("a, b exists({}, negate: {}) ~> out", condition.text, negates), a, b, kept);
    expect_rows(fmt::format("a, b assert(expectExists({}, false, 'e'), expectUnique(word, false, 'u')) ~> j\n"
                            "j select(mapColumn(id, missing = hasError('e'), repeats = hasError('u'))) ~> out",
                            condition.text),
                a, b, marked);
  }
}

TEST(CacheModel, LooksUpTheFirstMatchOrAll) {
  std::mt19937 random(6);
  for (int round = 0; round < 4; ++round) {
    const Table a = random_table(random, round + 1, 100);
    const Table b = random_table(random, round, 50);
    Lines expected;
    for (const Row& left : a) {
      Lines ids;
      for (const Row& right : b) {
        if (left.word == right.word) ids.push_back(text(right.id));
      }
      expected.push_back(line(ids.empty() ? "null" : ids[0], array(ids)));
    }
    expect_rows(
        "b sink(store: 'cache', keys: ['word'], mapColumn(id, word)) ~> c\n"
        "a select(mapColumn(one = c#lookup(word).id, all = c#mlookup(word).id)) ~> out",
        a, b, expected);
  }
}

}  // namespace
}  // namespace millrace::model
