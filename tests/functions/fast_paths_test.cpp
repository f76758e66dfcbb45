#include <gtest/gtest.h>

#include <random>

#include "base/text.h"
#include "functions/evaluation.h"
#include "support/simd_targets.h"

// Each loop that works on a whole column at once, beside another way to say the same thing, on seeded rows.
namespace millrace {
namespace {

TestStream random_stream() {
  std::mt19937 random(1);
  TestStream stream;
  const auto add = [&](const std::string& name, const std::function<std::string()>& draw) {
    std::vector<std::string> values(203);
    for (std::string& value : values) value = random() % 10 == 0 ? "null" : draw();
    stream.add(name, fmt::format("[{}]", fmt::join(values, ",")));
  };
  for (const std::string name : {"i", "j"})
    add(name, [&] { return std::to_string(static_cast<int>(random() % 7) - 3); });
  add("x", [&] { return fmt::format("{}.{}5", static_cast<int>(random() % 2000) - 1000, random() % 100); });
  add("y", [&] { return split_text("sqrt(-1) 0.0 -0.0 1e300 -2.5", ' ')[random() % 5]; });
  add("text", [&] {
    const std::array pieces{"a", "a", "b", ",", "河", "aaaaaaaab"};
    std::string text;
    for (std::size_t count = random() % 3 == 0 ? random() % 50 : random() % 3; count > 0; --count)
      text += pieces.at(random() % pieces.size());
    return fmt::format("'{}'", text);
  });
  add("day", [&] { return fmt::format("'{:02}/{:02}/{:04}'", random() % 33, random() % 14, random() % 3 * 1010); });
  for (ArrayPtr& column : stream.batch.columns) column = column->Slice(3);
  stream.batch.rows -= 3;
  return stream;
}

TEST(FastPaths, AgreeWithThePlainWayOnEveryProcessor) {
  const TestStream stream = random_stream();
  const std::vector<std::pair<std::string_view, std::string_view>> pairs{
      {"[i < j, toLong(i) == j, 1 < i]", "[compare(i, j) < 0.0, toString(i) == toString(j), toDecimal(1) < i]"},
      {"[x < y, y < x, y == y + 0]", "[compare(x, y) < 0, compare(y, x) < 0, compare(y, y) == 0]"},
      {"[text == 'a', text == 'aaaaaaaab']", "[like(text, 'a'), like(text, 'aaaaaaaab')]"},
      {"case(i < 0, j, i == 0, 7, j > 0, -i)",
       "[j, 7, -i][iifNull(find([1, 2, 3], [i < 0, i == 0, j > 0][#item]), 0)]"},
      {"iif(i < j, 2.5, x)", "[x, 2.5][1 + toInteger((i < j) === true)]"},
      {"case(i < 0, upper(text), like(text, 'a%'), 'short', text)",
       "[upper(text), 'short', text][find([1, 2, 3], [i < 0, like(text, 'a%'), true][#item])]"},
      {"coalesce(text, toString(i), day)", "find([text, toString(i), day], notNull(#item))"},
      {"iif(i < 0, [text], split(day, '/'))", "[split(day, '/'), [text]][1 + toInteger((i < 0) === true)]"},
      {"[round(x, 2), round(x, 1), round(x)]", "map([2, 1, 0], round(toDecimal(x, 10, 3), #item))"},
      {"[split(text, ','), split(text, 'aa'), split(text, 'a河')]", "map([',', 'aa', 'a河'], regexSplit(text, #item))"},
      {"replace(text, 'aab', '<河>')", "regexReplace(text, 'aab', '<河>')"},
      {"instr(text, 'ab')", "locate('ab', text)"},
      {"contains(split(text, ''), #item == 'b')", "like(text, '%b%')"},
      {"toDate(day, 'dd/MM/yyyy')", "toDate(day, 'd/M/yyyy')"}};
  for_each_simd_target([&] {
    for (const auto& [fast, plain] : pairs) EXPECT_EQ(stream.values(fast), stream.values(plain)) << fast;
  });
}

}  // namespace
}  // namespace millrace
