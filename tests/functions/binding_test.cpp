#include <gtest/gtest.h>

#include "functions/evaluation.h"
#include "functions/expression_node.h"
#include "support/failure_of.h"
#include "types/take.h"
#include "types/type_names.h"
#include "types/value_text.h"

namespace millrace {
namespace {

TestStream orders() {
  TestStream stream;
  stream.add("amount", "[5, null, 12]");
  stream.add("city", "['Kyoto', '', null]");
  stream.add("buyer", "[@(id = 1, tags = [@(tag = 'a'), @(tag = 'b')]), null, @(id = 3, tags = null)]");
  return stream;
}

std::string repeated(std::string_view part, int count) {
  return fmt::to_string(fmt::join(std::vector(count, part), ""));
}

TEST(Binding, AMistakeHasItsSpanAndTheNearestName) {
  const TestStream stream = orders();
  EXPECT_EQ(failure_of([&] { stream.bind("1 + amuont"); }).to_text(),
            "test:1:5: error[unknown-column]: stream `rows` has no column `amuont`\n"
            "  1 | 1 + amuont\n"
            "    |     ^^^^^^\n"
            "  note: its columns are amount, city, buyer\n"
            "  hint: did you mean `amount`?\n");
  EXPECT_EQ(failure_of([&] { stream.bind("trim(lenght(city))"); }).hint, "did you mean `length`?");
  EXPECT_EQ(failure_of([&] { stream.bind("buyer.tag"); }).hint, "did you mean `tags`?");
  const Diagnostic wrong_type = failure_of([&] { stream.bind("isNull(city + amount)"); });
  EXPECT_EQ(wrong_type.message, "`+` does not take (string, integer)");
  EXPECT_EQ(std::pair(wrong_type.column, wrong_type.underline), std::pair(8L, 13L));
}

TEST(Binding, MistakesAreFoundBeforeAnyRow) {
  const TestStream stream = orders();
  const std::vector<std::pair<std::string_view, std::string_view>> mistakes{
      {"regexMatch(city, '(')", "bad-pattern"},
      {"toDate(city, 'yyyy-qq')", "bad-pattern"},
      {"toDouble(city, '#.#.#')", "bad-pattern"},
      {"regexExtract(city, 'a', 1)", "bad-pattern"},
      {"toTimestamp(city, 'y', 'Mars')", "unknown-zone"},
      {"toDouble(city, '#', 'xx-YY')", "unknown-locale"},
      {"iif(amount > 1, city, 0)", "wrong-type"},
      {"iif(city, 1, 0)", "wrong-type"},
      {"left(city)", "wrong-type"},
      {"buyer < buyer", "wrong-type"},
      {"toInteger(buyer)", "wrong-type"},
      {"byName(city)", "not-constant"},
      {"toDecimal(amount, 39, 0)", "bad-type"},
      {"#item", "unknown-variable"},
      {"$absent", "unknown-parameter"},
      {"$$", "syntax"},
      {"@pipeline().RunId", "syntax"},
      {"12abc", "syntax"},
      {"@(a = 1, a = 2)", "duplicate-field"},
      {"ERROR_FUNCTION('')", "unfinished"},
      {"sha2(100, city)", "bad-argument"}};
  for (const auto& [text, code] : mistakes) EXPECT_EQ(failure_of([&] { stream.bind(text); }).code, code) << text;
}

TEST(Binding, TypesFollowSpark) {
  const std::vector<std::pair<std::string_view, std::string_view>> types{
      {"2147483648", "long"},
      {"99999999999999999999", "decimal(20,0)"},
      {"toByte(1) + toShort(1)", "short"},
      {"1L * 1.5f", "float"},
      {"toDecimal(1) + 1.0", "double"},
      {"4 / 2", "double"},
      {"toDecimal(1, 10, 2) + toDecimal(1, 5, 4)", "decimal(13,4)"},
      {"toDecimal(1, 10, 2) * 100", "decimal(14,2)"},
      {"toDecimal(1, 38, 18) * toDecimal(1, 38, 18)", "decimal(38,6)"},
      {"[toDate('2021'), currentUTC()]", "timestamp[]"},
      {"[@(a = 1), @(a = 2.5)]", "(a as double)[]"},
      {"null ? [string,(n as long)]", "[string,(n as long)]"}};
  for (const auto& [text, type] : types) EXPECT_EQ(type_name(*TestStream().bind(text).type()), type) << text;
}

TEST(Binding, OperatorsHaveTheUsualPrecedence) {
  EXPECT_EQ(value_of_expression("1 + 2 * 3 - -4 % 3"), "8");
  EXPECT_EQ(value_of_expression("10 - 4 - 3"), "3");
  EXPECT_EQ(value_of_expression("true || false && !true"), "true");
  EXPECT_EQ(value_of_expression("1 | 6 ^ 3 & 5"), "7");
  EXPECT_EQ(value_of_expression("1 < 2 == 2 < 3"), "true");
}

TEST(Binding, ConstantsAreFolded) {
  const TestStream stream = orders();
  EXPECT_TRUE(is_constant(stream.bind("reduce(map(split('1,2', ','), toInteger(#item)), 0, #acc + #item, #result)")));
  EXPECT_EQ(stream.bind("iif(1 > 2, amount + 1, amount)").as_path(), ColumnPath{0});
  EXPECT_FALSE(stream.bind("length(uuid())").is_deterministic());
}

TEST(Binding, PathsNameWhatIsRead) {
  const TestStream stream = orders();
  EXPECT_EQ(stream.bind("buyer.tags.tag").as_path(), (ColumnPath{2, 1, 0}));
  EXPECT_EQ(stream.values("buyer.tags.tag"), R"(["a","b"] null null)");
  EXPECT_EQ(stream.bind("buyer.id + Amount + amount").paths_read(), (std::vector<ColumnPath>{{0}, {2, 0}}));
}

TEST(Binding, AStreamTellsColumnsOfOneNameApart) {
  TestStream stream;
  stream.add("id", "[1]").streams = {"sign@plus"};
  stream.add("id", "[2]").streams = {"items"};
  EXPECT_EQ(stream.values("[sign@plus@id, sign@id, items@id, byName('id', 'items')]"), "[1,1,2,2]");
  EXPECT_EQ(failure_of([&] { stream.bind("id"); }).code, "ambiguous-column");
}

TEST(Binding, OnlyLateBindingReachesDriftedColumns) {
  TestStream stream = orders();
  stream.add("extra", "['1', '2', 'x']").drifted = true;
  EXPECT_EQ(failure_of([&] { stream.bind("extra"); }).code, "unknown-column");
  EXPECT_EQ(stream.values("toInteger(byName('EXTRA'))"), "1 2 null");
  EXPECT_EQ(stream.values("byPath('buyer.id') + toInteger(byPosition(4))"), "2 null null");
  EXPECT_EQ(stream.values("columnNames('', true)[1]"), R"("extra" "extra" "extra")");
  bool saw_drift = false;
  Scope scope = stream.scope();
  scope.saw_drift = &saw_drift;
  bind_expression(parsed("hasColumn('extra')"), scope);
  EXPECT_TRUE(saw_drift);
}

TEST(Binding, ColumnsSpreadIntoArguments) {
  TestStream stream;
  stream.add("id", "[1, 2]");
  stream.add("name", "['a', null]");
  EXPECT_EQ(stream.values("sha2(256, columns()) == sha2(256, id, name)"), "true true");
  EXPECT_EQ(stream.values("concatWS('|', columns())"), R"("1|a" "2")");
  EXPECT_EQ(stream.values("contains(array(columns()), isNull(#item))"), "false true");
  EXPECT_EQ(stream.values("toInteger(byNames(['name', 'id']))"), "[null,1] [null,2]");
}

TEST(Binding, RowMarkersAreHiddenColumns) {
  TestStream stream;
  stream.add("id", "[1, 2]");
  stream.add(std::string(row_marker_column), "[1, null]").hidden = true;
  stream.add(std::string(failed_assertions_column), "[null, ['positive' -> 'too low']]").hidden = true;
  EXPECT_EQ(stream.values("[isUpdate(), isInsert(), isError(), hasError('positive'), hasError('other')]"),
            "[true,false,false,false,false] [false,false,true,true,false]");
  EXPECT_EQ(stream.values("assertErrorMessages()"), R"({} {"positive":"too low"})");
  EXPECT_EQ(stream.values("columns()"), "[1] [2]");
}

TEST(Binding, AParameterHoldsAnExpression) {
  TestStream stream = orders();
  stream.flow.parameters = {{"place", {arrow::utf8(), parsed("upper(city)")}},
                            {"rule", {arrow::utf8(), parsed("'amount > $least'")}},
                            {"least", {arrow::int64(), parsed("10")}},
                            {"loop", {arrow::utf8(), parsed("$loop")}},
                            {"again", {arrow::utf8(), parsed("'expr($again)'")}},
                            {"unset", {arrow::utf8(), std::nullopt}}};
  EXPECT_EQ(stream.values(R"("in {$place}, {"{$least + 1}"}")"), R"("in KYOTO, 11" "in , 11" null)");
  EXPECT_EQ(stream.values("expr($rule)"), "false null true");
  EXPECT_EQ(failure_of([&] { stream.bind("$loop"); }).code, "cycle");
  EXPECT_EQ(failure_of([&] { stream.bind("expr($again)"); }).code, "too-deep");
  EXPECT_EQ(failure_of([&] { stream.bind("$unset"); }).code, "missing-parameter");
  EXPECT_EQ(constant_value(parsed("['n' -> $least, 2 -> ['b']]"), stream.scope()),
            Json::parse(R"({"n": 10, "2": ["b"]})"));
  EXPECT_EQ(failure_of([&] { constant_value(parsed("$place"), stream.scope()); }).code, "not-constant");
}

TEST(Binding, LocalsAreBoundOnceHoweverOftenTheyAreUsed) {
  const TestStream stream = orders();
  Scope scope = stream.scope();
  scope.locals["n0"] = parsed("toLong(amount)");
  for (int level = 1; level <= 50; ++level)
    scope.locals[fmt::format("n{}", level)] = parsed(fmt::format(":n{0} + :n{0}", level - 1));
  const Expression doubled = Expression::from_json(bind_expression(parsed(":n50"), scope).to_json());
  EXPECT_EQ(printed_rows(stream.evaluate(doubled)).front(), std::to_string(std::int64_t{5} << 50));
}

TEST(Binding, ALibraryAddsFunctions) {
  TestStream stream = orders();
  stream.flow.functions =
      script::parse_library(
          {"library", "half(double) as double = i1 / 2, shifted(integer[], integer) as long[] = map(i1, #item + i2)"})
          .functions;
  EXPECT_EQ(stream.values("half(half(amount))"), "1.25 null 3.0");
  EXPECT_EQ(stream.values("map([10, 20], shifted([1, amount], #item))[2]"), "[21,25] [21,null] [21,32]");
  EXPECT_EQ(failure_of([&] { stream.bind("half(city)"); }).code, "wrong-type");
}

TEST(Binding, APatternDescribesItsColumn) {
  const TestStream stream = orders();
  PatternColumn pattern{
      PatternColumn::Part::condition, stream.columns[0], stream.bind("amount"), "a.amount", 1, {"am"}};
  Scope scope = stream.scope();
  scope.pattern = &pattern;
  EXPECT_EQ(constant_value(parsed(R"("{name} {type} {stream} {position} {$$} {$0} {$#} {$1}")"), scope),
            "amount integer rows 1 amount a.amount 1 am");
  pattern.part = PatternColumn::Part::value;
  EXPECT_EQ(bind_expression(parsed("$$"), scope).as_path(), ColumnPath{0});
}

TEST(Binding, AColumnKeepsItsTypeUntilItIsComputedWith) {
  TestStream stream;
  stream.add("text", "['18446744073709551615', '2021-01-02T03:04:05.123456789+01:00']");
  stream.add("big", convert_column(stream.batch.columns[0], arrow::uint64()));
  stream.add("time", convert_column(stream.batch.columns[0], arrow::timestamp(arrow::TimeUnit::NANO, "UTC")));
  EXPECT_EQ(stream.values("big + 1"), "18446744073709551616 null");
  EXPECT_EQ(stream.values("time"), R"(null "2021-01-02 02:04:05.123456789Z")");
  EXPECT_EQ(stream.values("time + 1"), R"(null "2021-01-02 02:04:05.124456")");
}

TEST(Binding, DepthHasALimit) {
  const TestStream stream = orders();
  EXPECT_EQ(stream.values("amount" + repeated(" + 1", 900)), "905 null 912");
  EXPECT_EQ(value_of_expression("1" + repeated(" + 1", 100'000)), "too-deep");
}

TEST(Evaluation, ABranchIsComputedOnlyForItsRows) {
  TestStream stream;
  stream.add("value", "[1.0, 1.5, 2.0, null]");
  const std::string fails_on_halves = "round(value, 0, 8)";
  EXPECT_EQ(failure_of([&] { stream.values(fails_on_halves); }).code, "inexact");
  EXPECT_EQ(stream.values(fmt::format("iif(value == 1.5, 0, {})", fails_on_halves)), "1.0 0.0 2.0 null");
  EXPECT_EQ(stream.values(fmt::format("case(value == 1.5, 0, {0} > 1, -{0}, 7)", fails_on_halves)), "7.0 0.0 -2.0 7.0");
  EXPECT_EQ(stream.values(fmt::format("coalesce(iif(value == 1.5, 0), {}, 9)", fails_on_halves)), "1.0 0.0 2.0 9.0");
}

TEST(Evaluation, EqualPartsAreComputedOnce) {
  const TestStream stream = orders();
  const auto columns = Evaluator({stream.bind("upper(city)"), stream.bind("UPPER( City )"), stream.bind("lower(city)")})
                           .evaluate(stream.batch);
  EXPECT_EQ(columns[0], columns[1]);
  EXPECT_NE(columns[0], columns[2]);
}

TEST(Evaluation, LambdasSeeTheirRowAndTheirOwnItems) {
  TestStream stream;
  stream.add("items", "[[3, 1, 2], null, slice([0], 2), [9, 7, 8, 5, 6, 5]]");
  stream.add("step", "[10, 20, 30, -1]");
  EXPECT_EQ(stream.values("map(items, #item + step)"), "[13,11,12] null [] [8,6,7,4,5,4]");
  EXPECT_EQ(stream.values("sort(items, step * (#item1 - #item2))"), "[1,2,3] null [] [9,8,7,6,5,5]");
  EXPECT_EQ(stream.values("reduce(items, step, #acc + #item, #result + step)"), "26 null 60 38");
  EXPECT_EQ(stream.values("map(items, size(filter(items, #item < #item_1)))"), "[2,0,1] null [] [5,3,4,0,2,0]");
  EXPECT_EQ(stream.values("map(items, #item + 1) + map([step], #item + 1)"), "[4,2,3,11] null [31] [10,8,9,6,7,6,0]");
}

TEST(Evaluation, RandomValuesDoNotDependOnTheBatches) {
  const Evaluator evaluator({TestStream().bind("iif(nextSequence() % 3 == 0, nextSequence(), random(7))")});
  ASSERT_TRUE(evaluator.counts_rows());
  const ArrayPtr whole = evaluator.evaluate({.rows = 10}).front();
  EXPECT_TRUE(evaluator.evaluate({.rows = 4}, 6).front()->Equals(whole->Slice(6)));
  EXPECT_EQ(printed_rows(whole)[9], "9.0");
  EXPECT_NE(printed_rows(whole)[1], printed_rows(whole)[2]);
}

TEST(Evaluation, AnUnreadColumnPassesThrough) {
  TestStream stream = orders();
  stream.batch.columns[2] = unread_column(3);
  EXPECT_EQ(stream.evaluate(stream.bind("buyer.id"))->type_id(), arrow::Type::NA);
}

TEST(Evaluation, ARunawayEndsWithAnError) {
  EXPECT_EQ(value_of_expression("regexMatch(lpad('!', 60, 'a'), `^(a+)+$`)"), "runaway-regex");
  EXPECT_EQ(value_of_expression("like(lpad('!', 5000, 'a'), '%a%a%a%a%a%a%b')"), "false");
  EXPECT_EQ(value_of_expression("lpad('', 2000000000, 'x')"), "too-large");
  EXPECT_EQ(value_of_expression("mapLoop(2000000000, 1)"), "too-large");
}

}  // namespace
}  // namespace millrace
