#include <gtest/gtest.h>

#include <fstream>

#include "base/text.h"
#include "functions/evaluation.h"
#include "functions/registry.h"

// What Data Factory's manual lists and prints.
namespace millrace {
namespace {

std::vector<std::string> shared_lines(const std::string& name) {
  std::ifstream file("../shared/expressions/" + name);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

bool agrees(const Json& value, const Json& expected) {
  if (!value.is_number_float() || !expected.is_number()) return value == expected;
  return std::abs(value.get<double>() - expected.get<double>()) <= 1e-12 * std::abs(expected.get<double>());
}

TEST(Reference, EveryPrintedCaseHolds) {
  const std::vector<std::string> lines = shared_lines("flow_expressions.jsonl");
  if (lines.empty()) GTEST_SKIP() << "../shared/expressions is not there";
  for (const std::string& line : lines) {
    const Json example = Json::parse(line);
    for (const char* key : {"expr", "expect"}) {
      const std::string value = value_of_expression(example[key].get<std::string>());
      EXPECT_TRUE(agrees(Json::parse(value, nullptr, false), example["json"])) << example[key] << " gives " << value;
    }
  }
}

TEST(Reference, EveryFunctionIsDeclared) {
  const std::vector<std::string> lines = shared_lines("flow_functions.tsv");
  if (lines.empty()) GTEST_SKIP() << "../shared/expressions is not there";

  for (const std::string& line : std::span(lines).subspan(1)) {
    const std::vector<std::string> cells = split_text(line, '\t');
    const std::string name = cells[1] == "cached lookup" ? "{#" + cells[0] + "}" : cells[0];
    // `unfold` makes rows, so it is part of `derive`.
    EXPECT_TRUE(name == "unfold" || !overloads_of(name).empty()) << name;
  }
}

TEST(Reference, TheFaultyExamplesAreDecided) {
  const std::vector<std::pair<std::string_view, std::string_view>> decisions{
      // Every other example counts from 1.
      {"['Seattle', 'Washington'][1]", R"("Seattle")"},
      // The description says that decode gives text and encode gives binary.
      {"decode(array(toByte(97),toByte(98),toByte(99)), 'US-ASCII')", R"("abc")"},
      {"encode('abc', 'US-ASCII')", R"("616263")"},
      // The manual's values hold on a machine in US Pacific time. Runs are in UTC, as the service's are.
      {"hour(toTimestamp('2009-07-30 12:58:59'), 'PST')", "5"},
      {R"(toTimestamp('2016-12-31T00:12:00', 'yyyy-MM-dd\'T\'HH:mm:ss', 'PST'))", R"("2016-12-31 08:12:00")"},
      // The grammar has no arrow outside a map: it is a slip for a comma.
      {"isDate('12/18--234234' -> 'MM/dd/yyyy')", "syntax"},
      {"isDate('12/18--234234', 'MM/dd/yyyy')", "false"},
      {"isDouble('$123.45', '$###.00')", "true"},
      {"isFloat('$123.45', '$###.00')", "true"},
      {"isInteger('$123', '$###')", "true"},
      {"isLong('$123', '$###')", "true"},
      {"isShort('$123', '$###')", "true"},
      {R"(isTimestamp('2016-12-31T00:12:00', 'yyyy-MM-dd\'T\'HH:mm:ss', 'PST'))", "true"},
      // 'cake' has four letters, so the condition drops it.
      {"mapIf(['icecream', 'cake', 'soda'], length(#item) > 4, upper(#item))", R"(["ICECREAM"])"},
      // No normal form makes a y of a superscript 2: the page's encoding was damaged.
      {R"(regexReplace(normalize('boýs'), `\p{M}`, ''))", R"("boys")"},
      // Backticks make a string everywhere else, so here they are stray markup.
      {"isNull('dumbo' + `null`)", "false"},
      {"isNull('dumbo' + null)", "true"},
      {"isNull(10 * `null`)", "wrong-type"},
      {"isNull(10 * null)", "true"},
      // No function has the name in the example.
      {R"(regex_replace('100 and 200', `(\d+)`, 'digits'))", "unknown-function"},
      {R"(regexReplace('100 and 200', `(\d+)`, 'digits'))", R"("digits and digits")"},
      // 0x11 is not 3. The one layout that the manual proves for an integer is that of the hash examples.
      {"toBinary(3)", R"("03000000")"},
      // A locale is accepted since the example passes one, and a pattern of numbers is the same in each.
      {"toString(toDate('12/31/18', 'MM/dd/yy', 'es-ES'), 'MM/dd/yy', 'de-DE')", R"("12/31/18")"},
      // The description, ltrim and rtrim all leave the inside alone.
      {"trim('!--!du!mbo!', '-!')", R"("du!mbo")"},
      // Read as script, the text has two backslashes and a quote, and unescape takes one level off, as Commons does.
      {R"(unescape('{\\\\\"value\\\\\": 10}', 'json'))", R"("{\\\"value\\\": 10}")"},
  };
  for (const auto& [expression, value] : decisions) EXPECT_EQ(value_of_expression(expression), value) << expression;
}

}  // namespace
}  // namespace millrace
