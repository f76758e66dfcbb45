#include "base/text.h"
#include "functions/evaluation.h"
#include "functions/registry.h"
#include "fuzz/targets.h"
#include "pipeline_expressions/evaluate.h"
#include "pipeline_expressions/function.h"
#include "script/printer.h"
#include "stores/databases/tsql/script.h"
#include "types/date_pattern.h"
#include "types/number_pattern.h"

namespace millrace::fuzz {
namespace {

void take_script(const std::string& input) {
  require(script::print(script::parse_script({"fuzz", input})) == input, "it prints back changed");
}

Seeds scripts() {
  Seeds found;
  constexpr std::string_view heading = "--- flow\n";
  for (const std::string& text : files_in({"tests/golden"}, ".test")) {
    for (std::size_t at = 0; (at = text.find(heading, at)) != std::string::npos;) {
      at += heading.size();
      found.push_back(text.substr(at, text.find("\n---", at) - at));
    }
  }
  return found;
}

/// On columns, since constants alone are folded and never meet a loop over rows.
void take_flow_expression(const std::string& input) {
  static const TestStream stream = [] {
    TestStream rows;
    rows.add("s", "['a,b', '', null, '河童 12']");
    rows.add("i", "[0, -2147483647 - 1, null, 7]");
    rows.add("x", "[0.5, 1e308, null, -0.0]");
    rows.add("t", "[toTimestamp('2024-02-29 23:59:59'), toTimestamp('0001-01-01 00:00:00'), null, currentTimestamp()]");
    rows.add("a", "[[1, 2], [null], null, [3]]");
    return rows;
  }();
  stream.values(input);
}

Seeds flow_expressions() {
  Seeds found{"iif(i > 0, concat(s, toString(x)), toString(addDays(t, i)))", "map(a, #item + i)[1]"};
  for (const FunctionGroup& group : function_groups()) {
    for (const Function& function : group.functions) {
      for (const Example& example : function.examples) found.emplace_back(example.expression);
    }
  }
  return found;
}

void take_pipeline_expression(const std::string& input) {
  static const Json context = Json::parse(R"({"item": {"list": [1, 2.5, "x", null], "text": "<a b='1'>é</a>"}})");
  pipeline_expressions::evaluate_string(input, context);
}

Seeds pipeline_expressions_of_each_function() {
  Seeds found{"a @{item().list[2]} @@ @{item()?['none']}", "@xpath(xml(item().text), '/a/@b')"};
  for (const auto& [name, function] : pipeline_expressions::functions_by_lower_case_name()) {
    for (const char* arguments :
         {"", "'a,b'", "12", "item().list", "7, 2.5", "'a,b', ','", "item().list, 1", "'abc', 1, 2",
          "'2024-02-29T12:00:00Z', 'yyyy-MM-dd hh:mm tt K', 'de-DE'", "'2024-02-29', 1, 'Month'"})
      found.push_back(fmt::format("@{}({})", name, arguments));
  }
  return found;
}

/// A pattern, a text to parse and a locale, a line each.
std::vector<std::string> three_lines(const std::string& input) {
  std::vector<std::string> lines = split_text(input, '\n');
  lines.resize(3);
  return lines;
}

void take_date_pattern(const std::string& input) {
  const std::vector<std::string> lines = three_lines(input);
  const DatePattern pattern(lines[0], lines[2]);
  pattern.parse(lines[1]);
  for (const std::int64_t micros : {INT64_MIN, std::int64_t{-1}, std::int64_t{1'709'251'199'123'456}, INT64_MAX}) {
    std::vector<char> room(pattern.room());
    pattern.parse({room.data(), pattern.print(room.data(), Moment::of(micros, micros_per_second))});
  }
}

void take_number_pattern(const std::string& input) {
  const std::vector<std::string> lines = three_lines(input);
  const NumberPattern pattern(lines[0], lines[2]);
  pattern.parse(lines[1]);
  for (const double value : {0.0, -1234.5678, 9.995, 1e308, 5e-324}) pattern.parse(pattern.print(value));
  pattern.parse(pattern.print(1 - powers_of_ten[38], 10));
}

Seeds sql_scripts() {
  Seeds found(1);
  for (const std::string& line : split_text(files_in({"tests/databases"}, "tsql.cases").at(0), '\n')) {
    if (line.starts_with('>')) found.emplace_back();
    if (!line.starts_with('>') && !line.starts_with('#')) found.back() += line + '\n';
  }
  return found;
}

}  // namespace

std::vector<Target> language_targets() {
  return {
      {"script", take_script, scripts},
      {"flow-expression", take_flow_expression, flow_expressions},
      {"pipeline-expression", take_pipeline_expression, pipeline_expressions_of_each_function},
      {"date-pattern", take_date_pattern,
       [] {
         return Seeds{"yyyy-MM-dd'T'HH:mm:ss.SSSXXX\n2024-02-29T23:59:59.123+09:00",
                      "EEE, d MMMM yy h a z\nDo., 29 Februar 24 1 PM UTC\nde-DE",
                      "YYYY-ww-u G D F W k K Z\n2024-09-4 AD 60 5 5 24 0 +0100"};
       }},
      {"number-pattern", take_number_pattern,
       [] { return Seeds{"#,##0.00;(#,##0.00)\n(1,234.50)", "0.###E00 'x'\n1,5E03 x\nde-DE", "¤ #%‰\n$ 12%"}; }},
      {"sql", [](const std::string& input) { tsql::parse_script(input, false); }, sql_scripts},
  };
}

}  // namespace millrace::fuzz
