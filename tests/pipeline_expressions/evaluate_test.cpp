#include "pipeline_expressions/evaluate.h"

#include <gtest/gtest.h>

#include <fstream>

#include "base/text.h"
#include "pipeline_expressions/time_zones.h"
#include "support/failure_of.h"

namespace millrace::pipeline_expressions {
namespace {

Json value_of(std::string_view text) {
  return evaluate_string(text, Json::parse(R"({"dataset": {"Shop": "@a", "list": [1, 2], "none": null}})"));
}

void expect_values(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [text, json] : cases) EXPECT_EQ(value_of(text), Json::parse(json)) << text;
}

void expect_failures(const std::string& code, const std::vector<std::string>& texts) {
  for (const std::string& text : texts) EXPECT_EQ(failure_of([&] { value_of(text); }).code, code) << text;
}

TEST(PipelineExpressions, StringForms) {
  expect_values({{"a@b.c", R"("a@b.c")"},
                 {"@", R"("@")"},
                 {"@@{x}", R"("@{x}")"},
                 {"a @@{x} @{1}@{'}'}", R"("a @{x} 1}")"},
                 {"@{dataset().shop}/@{true}@{null}@{2.0}@{dataset().list}", R"("@a/True2[1,2]")"},
                 {"@ concat( '''', '' ,'\\' )\n", R"("'\\")"},
                 {"@dataset()?.none?.x", "null"},
                 {"@dataset()['list']?[2]", "null"}});
}

TEST(PipelineExpressions, Functions) {
  expect_values({{"@div(-7, 2)", "-3"},
                 {"@mod(-7.5, 2)", "-1.5"},
                 {"@add(9007199254740992, 1)", "9007199254740993"},
                 {"@length('é😀')", "3"},
                 {"@indexOf('ßÉa', 'éA')", "1"},
                 {"@lastIndexOf('abc', 'x')", "-1"},
                 {"@lastIndexOf('abc', '')", "2"},
                 {"@split('a--b--', '--')", R"(["a", "b", ""])"},
                 {"@less('10', '9')", "true"},
                 {R"(@equals(json('{"a":1,"b":2}'), json('{"b":2.0,"a":1}')))", "true"},
                 {"@union(createArray(1, '1', 1.0), createArray(null))", R"([1, "1", null])"},
                 {R"(@intersection(json('{"a":1,"b":2}'), json('{"b":2,"a":3}')))", R"({"b": 2})"},
                 {"@first(skip(dataset().list, 5))", "null"},
                 {"@uriComponent('a b+é~')", R"("a%20b%2B%C3%A9~")"},
                 {"@decodeUriComponent('a%20b+%C3%A9')", R"("a b+é")"},
                 {"@base64(base64ToBinary('/w=='))", R"("/w==")"},
                 {"@length(guid('X'))", "68"},
                 {"@rand(4, 5)", "4"},
                 {"@if(true, 1, div(1, 0))", "1"}});
}

TEST(PipelineExpressions, Dates) {
  expect_values({{"@addToTime('2024-01-31', 1, 'month')", R"("2024-02-29T00:00:00.0000000")"},
                 {"@subtractFromTime('2024-02-29T01:00+02:00', 1, 'Year', 'u')", R"("2023-02-28 23:00:00Z")"},
                 {"@formatDateTime('3/5/2018 1:07:09.12 PM', 'ddd MMM d yy, h t HH:mm:ss.FFF')",
                  R"("Mon Mar 5 18, 1 P 13:07:09.12")"},
                 {"@formatDateTime('2018-03-05T00:00:09Z', 's.FFFK ''day'' \\d YYYY')", R"("9Z day d YYYY")"},
                 {"@formatDateTime('2018-03-05', '%d')", R"("5")"},
                 {"@ticks('1970-01-01T00:00:00.00000019Z')", "621355968000000002"},
                 {"@dayOfWeek('2018-03-04')", "0"},
                 {"@less(getPastTime(1, 'Hour'), utcNow())", "true"}});
}

TEST(PipelineExpressions, DatesAsPeopleWriteThem) {
  for (const std::string text :
       {"March 5, 2018 1 PM", "Monday, March 5, 2018 13:00", "5-Mar-18 13:00:00", "3/5/18 1:00 pm", "2018.3.5 13:00",
        "Mon, 05 Mar 2018 13:00:00 GMT", "2018-03-05T14:00+0100"}) {
    EXPECT_EQ(value_of("@formatDateTime('" + text + "', 's')"), "2018-03-05T13:00:00") << text;
  }
  expect_values({{"@formatDateTime('2018-03', 'd')", R"("3/1/2018")"},
                 {"@formatDateTime('01/31/2016', 'dddd MMMM d', 'fr-fr')", R"("dimanche janvier 31")"},
                 {"@formatDateTime('2016-01-31', 'D', 'de-DE')", R"("Sonntag, 31. Januar 2016")"},
                 {"@formatDateTime('2016-01-31', 'dd/MM', 'de-DE')", R"("31.01")"},
                 {"@formatDateTime('2016-01-31', 'd', 'en-GB')", R"("31/01/2016")"}});
  expect_failures("wrong-arguments", {"@ticks('20180305')", "@ticks('13/13/2018')", "@ticks('')", "@ticks('2018')"});
}

TEST(PipelineExpressions, TimeZones) {
  expect_values(
      {{"@convertFromUtc('2024-07-01T12:00:00Z', 'GMT Standard Time')", R"("2024-07-01T13:00:00.0000000")"},
       {"@convertFromUtc('2024-01-01', 'w europe standard time', 'HH:mm')", R"("01:00")"},
       {"@convertTimeZone('2024-01-01 09:00', 'Tokyo Standard Time', 'UTC')", R"("2024-01-01T00:00:00.0000000Z")"},
       {"@convertTimeZone('2024-01-01 09:00', 'Tokyo Standard Time', 'India Standard Time', 't')", R"("5:30 AM")"},
       {"@convertToUtc('2024-11-03T01:30:00', 'Pacific Standard Time', 'HH:mm')", R"("09:30")"}});
  expect_failures("skipped-time", {"@convertToUtc('2024-03-10T02:30:00', 'Pacific Standard Time')"});
  expect_failures("wrong-arguments", {"@convertToUtc('2024-03-10T02:30:00Z', 'Tokyo Standard Time')"});
  EXPECT_EQ(failure_of([] { value_of("@convertFromUtc(utcNow(), 'Asia/Tokyo')"); }).hint,
            "write `Tokyo Standard Time`");
}

TEST(PipelineExpressions, EveryWindowsZoneIsKnown) {
  std::ifstream table("../shared/expressions/windows_time_zones.tsv");
  if (!table) GTEST_SKIP() << "../shared/expressions is not there";
  std::string line;
  for (std::getline(table, line); std::getline(table, line);) {
    const std::vector<std::string> names = split_text(line, '\t');
    for (const std::int64_t seconds : {1'704'067'200, 1'719'792'000}) {
      EXPECT_EQ(windows_time_zone(ascii_lower(names[0])).offset_at(seconds),
                TimeZone::named(names[1]).offset_at(seconds))
          << line;
    }
  }
}

TEST(PipelineExpressions, Xml) {
  const std::string shop = R"(xml('<?xml version="1.0"?> <s xmlns:n="u"><i k="a">1</i><i>2</i><n:e/></s>'))";
  expect_values({{"@xml('<a/>')", R"({"$content-type": "application/xml;charset=utf-8", "$content": "PGEvPg=="})"},
                 {"@json(" + shop + ")", R"({"?xml": {"@version": "1.0"},
                     "s": {"@xmlns:n": "u", "i": [{"@k": "a", "#text": "1"}, "2"], "n:e": null}})"},
                 {"@xpath(" + shop + ", 'sum(/s/i)')", "3"},
                 {"@xpath(" + shop + ", 'string(//@k)')", R"("a")"},
                 {"@xpath(" + shop + ", '//i/text()')", R"(["1", "2"])"},
                 {"@xpath(" + shop + ", '/none')", "[]"},
                 {"@string(xpath(" + shop + ", '/s/*')[2])", R"("<n:e xmlns:n=\"u\"/>")"},
                 {R"(@string(xml(json('{"p": {"@id": 1, "n": ["a&b", true], "e": null}}'))))",
                  R"("<p id=\"1\"><n>a&amp;b</n><n>true</n><e /></p>")"},
                 {"@string(binary('é'))", R"("é")"}});
  expect_failures("bad-xml", {"@xml('<a>')", "@xml('')", R"(@xml(json('{"a": 1, "b": 2}')))",
                              R"(@xml(json('{"a b": 1}')))", R"(@xml('<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>'))"});
  expect_failures("bad-xpath", {"@xpath(xml('<a/>'), '/a[')"});
}

TEST(PipelineExpressions, TheContextGivesTheTime) {
  struct Fixed : Context {
    const Json* find(std::string_view /*accessor*/, std::string_view /*name*/) const override { return nullptr; }
    Timestamp now() const override { return *parse_timestamp("2024-03-01T00:00:00Z"); }
  };
  EXPECT_EQ(evaluate_string("@{utcNow('d')} @{getPastTime(1, 'Day', 'd')}", Fixed()), "3/1/2024 2/29/2024");
}

TEST(PipelineExpressions, Mistakes) {
  expect_failures("syntax", {"@concat('a'", "@'a", "@{1", "@1 + 2", "@name", "@99999999999999999999", "@dataset()."});
  expect_failures("wrong-arguments",
                  {"@add('1', 2)", "@not(1)", "@div(1, 0)", "@substring('abc', 2, 2)", "@trim()", "@int('1.5')",
                   "@range(0, 100001)", "@ticks('2023-02-29')", "@ticks('2023-02-01 x')", "@base64ToString('*')"});
  expect_failures("overflow", {"@mul(9223372036854775807, 2)", "@div(-9223372036854775808, -1)",
                               "@addDays('9999-12-31', 1)", "@addDays('2000-01-01', 9223372036854775807)"});
  expect_failures("bad-format", {"@utcNow('h')", "@utcNow('ffffffff')"});
  expect_failures("no-such-item", {"@dataset().list[2]", "@dataset().list[-1]"});

  EXPECT_EQ(failure_of([] { value_of("@toUper('a')"); }).hint, "did you mean `toUpper`?");
  const Diagnostic misspelt = failure_of([] { value_of("in/@{dataset().Shops}"); });
  EXPECT_EQ(misspelt.hint, "did you mean `Shop`?");
  EXPECT_EQ(misspelt.column, 16);
}

TEST(PipelineExpressions, DeepNestingIsRefused) {
  std::string calls = "@";
  std::string selections = "@dataset()";
  for (int level = 0; level < 10'000; ++level) {
    calls += "not(";
    selections += "?.a";
  }
  expect_failures("limit", {calls, selections, "@json('" + std::string(10'000, '[') + "')"});
  EXPECT_EQ(value_of(R"(@length(json('"\")" + std::string(1000, '[') + "\"'))"), 1001);
}

TEST(PipelineExpressions, EvaluatesATreeOnce) {
  const Json tree =
      Json::parse(R"json({"a": [{"value": "@item()", "type": "Expression"}], "@b": "@add(1, 2)", "c": 4})json");
  EXPECT_EQ(evaluate(tree, {{"item", "@x"}}), Json::parse(R"({"a": ["@x"], "@b": 3, "c": 4})"));
}

TEST(PipelineExpressions, AMissingValueFailsOnlyWhenUsed) {
  Json context;
  context["dataset"] = {{"given", 1}, {"absent", missing_value("no value", "give one")}};
  EXPECT_EQ(evaluate_string("@dataset().given", context), 1);
  for (const char* text : {"@dataset().absent", "@dataset().absent?.x", "@string(dataset())"}) {
    EXPECT_EQ(failure_of([&] { evaluate_string(text, context); }).hint, "give one") << text;
  }
}

TEST(PipelineExpressions, AgreeWithThePublishedExamples) {
  for (const std::string name : {"pipeline_expressions.jsonl", "pipeline_expressions_context.jsonl"}) {
    std::ifstream cases("../shared/expressions/" + name);
    if (!cases) GTEST_SKIP() << "../shared/expressions is not there";
    for (std::string line; std::getline(cases, line);) {
      const Json example = Json::parse(line);
      Json value;
      const Diagnostic failure =
          failure_of([&] { value = evaluate(example["expr"], example.value("context", Json())); });
      EXPECT_EQ(failure.code != "no failure", example.contains("error")) << line << failure.to_text();
      EXPECT_EQ(value, example.value("json", Json())) << line;
    }
  }
}

}  // namespace
}  // namespace millrace::pipeline_expressions
