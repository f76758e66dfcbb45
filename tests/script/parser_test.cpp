#include "script/parser.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "script/printer.h"
#include "support/failure_of.h"

namespace millrace::script {
namespace {

/// `text(children)`, which shows how the tree is grouped.
std::string outline(const Node& node) {
  std::vector<std::string> children;
  children.reserve(node.children.size());
  for (const Node& child : node.children) children.push_back(outline(child));
  return children.empty() ? node.text : fmt::format("{}({})", node.text, fmt::join(children, " "));
}

Node expression(const std::string& text) { return parse_expression({"test", text}); }

const std::string sample = R"( parameters{ root as string ('in\'s'), keys as string[] (['a']), rate as decimal(4,2) }
/* don't stop */ source(output({unit price} as double '##.#', tags as [string,(n as long)[]], {} as date),
	umask: 0022, headers: ['a' -> ($root)], paths:[])~> raw
raw split(a <=> "x{$root}\{y", -3L<=.5e-1, disjoint: false) ~> sign@(plus, rest) // the others
sign@plus, raw derive(y = :t[1].{b.c}, t := `\d`, each(match(true()), $$ + $0 = rates#lookup(sign@plus@id).x ? string),
   s = @(a = map(v, #item), b = null)) ~> out
)";

TEST(Parser, AScriptPrintsBackUnchanged) {
  EXPECT_EQ(print(parse_script({"test", sample})), sample);
  const std::string library = "margin(double, double) as double = (i1 - i2) / i1,\r\nanswer() as long = 42l ";
  EXPECT_EQ(print(parse_library({"test", library})), library);
}

TEST(Parser, ThePrinterFollowsTheTree) {
  Script script = parse_script({"test", "a filter( x  > 1 ) ~> b"});
  script.statements[0].operation.children[0].children[1] = expression(" $least");
  EXPECT_EQ(print(script), "a filter( x  > $least ) ~> b");
}

TEST(Parser, StatementsHaveInputsAndOutputs) {
  const Script script = parse_script({"test", sample});
  ASSERT_EQ(script.statements.size(), 3);
  EXPECT_EQ(outline(script.parameters[0]), "root(string in's)");
  EXPECT_EQ(outline(script.parameters[2]), "rate(decimal(4 2))");
  EXPECT_EQ(outline(script.statements[0].operation.children[0]),
            "output(unit price(double(##.#)) tags((string ((n(long))))) (date))");
  EXPECT_EQ(script.statements[1].outputs[1].text, "rest");
  EXPECT_EQ(script.statements[2].inputs[0].text, "sign@plus");
  EXPECT_EQ(script.statements[2].operation.children[1].kind, Kind::definition);
  EXPECT_EQ(script.statements[2].operation.children[0].span.text(), "y = :t[1].{b.c}");
}

TEST(Parser, ExpressionsAreGrouped) {
  EXPECT_EQ(outline(expression("a - b - -c * d < e || !f && g")), "||(<(-(-(a b) *(-(c) d)) e) &&(!(f) g))");
  EXPECT_EQ(outline(expression("s@t@{ it's }.x[1]")), "(x( it's (s t)) 1)");
  EXPECT_EQ(outline(expression(R"("a{f("b{c}")}\{")")), "(a f((b c)) {)");
  EXPECT_EQ(expression(R"('\t\\\d\u6CB3\uD83D\uDE00{x}')").text, "\t\\\\d河😀{x}");
  EXPECT_EQ(expression("{true}").kind, Kind::column);
}

TEST(Parser, AMistakeHasItsPlace) {
  EXPECT_EQ(failure_of([] { parse_script({"flow", "source() ~> a\na filter(x > ) ~> b"}); }).to_text(),
            "flow:2:14: error[syntax]: expected an expression, found `)`\n"
            "  2 | a filter(x > ) ~> b\n"
            "    |              ^\n");
}

TEST(Parser, ACutScriptIsWholeOrASyntaxError) {
  for (std::size_t length = 0; length < sample.size(); ++length) {
    const std::string cut = sample.substr(0, length);
    std::string printed = cut;
    const std::string code = failure_of([&] { printed = print(parse_script({"test", cut})); }).code;
    EXPECT_TRUE(printed == cut && (code == "syntax" || code == "no failure")) << cut;
  }
}

TEST(Parser, NestingHasALimit) {
  for (const std::string_view opening : {"(", "-", "[", "f(", "\"{", "@(a=", "a.", "f(a:"}) {
    const std::string text = fmt::to_string(fmt::join(std::vector(20'000, opening), ""));
    EXPECT_EQ(failure_of([&] { expression(text); }).code, "too-deep") << opening;
  }
  EXPECT_EQ(failure_of([] { parse_type({"test", std::string(20'000, '[')}); }).code, "too-deep");
}

TEST(Parser, AClauseMayHaveAnyNumberOfAssignments) {
  const std::string text = fmt::format("mapColumn({})", fmt::join(std::vector<std::string>(5000, "a = b.c"), ", "));
  EXPECT_EQ(expression(text).children.size(), 5000);
}

TEST(Parser, EveryPublishedScriptPrintsBackUnchanged) {
  if (!std::filesystem::exists("../shared/factories")) GTEST_SKIP() << "../shared/factories is not there";
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("../shared/factories/")) {
    if (entry.path().parent_path().filename() != "dataflow" || entry.path().extension() != ".json") continue;
    const Json properties = Json::parse(std::ifstream(entry.path())).value("properties", Json::object());
    if (properties.value("type", "") != "MappingDataFlow") continue;
    const Json details = properties.value("typeProperties", Json::object());
    const std::string text = details.value(
        "script", fmt::to_string(fmt::join(details.value("scriptLines", std::vector<std::string>()), "\n")));
    std::string printed;
    const Diagnostic failure = failure_of([&] { printed = print(parse_script({entry.path(), text})); });
    EXPECT_TRUE(printed == text) << entry.path() << '\n' << failure.to_text();
    ++count;
  }
  EXPECT_GT(count, 100);
}

}  // namespace
}  // namespace millrace::script
