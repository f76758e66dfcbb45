#include "types/value_text.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "base/text.h"
#include "functions/evaluation.h"
#include "support/failure_of.h"
#include "types/calendar.h"
#include "types/json_text.h"
#include "types/row_loop.h"
#include "types/take.h"
#include "types/text_builder.h"
#include "types/type_names.h"

namespace millrace {
namespace {

ArrayPtr texts(const std::vector<std::string>& values) {
  TextBuilder builder;
  for (const std::string& value : values) builder.append(value);
  return builder.finish();
}

/// Values with bars between them, and `~` for null.
std::string joined(const ArrayPtr& column) {
  check(column->ValidateFull());
  std::vector<std::string_view> values(column->length());
  for (std::int64_t row = 0; row < column->length(); ++row)
    values[row] = column->IsNull(row) ? "~" : TextReader(*column)[row];
  return fmt::to_string(fmt::join(values, "|"));
}

ArrayPtr read(std::string_view values, const std::string& type, const TextPatterns& patterns = {}) {
  return convert_column(texts(split_text(values, '|')), type_from_json(type), patterns);
}

std::string round_trip(std::string_view values, const std::string& type, const TextPatterns& patterns = {}) {
  return joined(column_to_text(read(values, type, patterns)));
}

TEST(ValueText, NumbersAndBooleans) {
  EXPECT_EQ(round_trip("0|-007| +5 |28.379|2147483647|2147483648|-2147483648||-|1e3|1,000|１", "integer"),
            "0|-7|5|28|2147483647|~|-2147483648|~|~|~|~|~");
  EXPECT_EQ(round_trip("18446744073709551615|-1", "unsigned long"), "18446744073709551615|~");
  EXPECT_EQ(round_trip("1225|-0|.5|1e7|0.0001|NaN|-inf|1.2.3|0.1234567890123", "double"),
            "1225.0|-0.0|0.5|1.0E7|1.0E-4|NaN|-Infinity|~|0.1234567890123");
  EXPECT_EQ(round_trip("1.005|-0.004|999.994|999.995|1e2|12e-3|1e999999999|0e999999999|.", "decimal(5,2)"),
            "1.01|0.00|999.99|~|100.00|0.01|~|0.00|~");
  const std::string widest = "-9999999999999999999999999999.9999999999";
  EXPECT_EQ(round_trip(widest, "decimal(38,10)"), widest);
  EXPECT_EQ(round_trip("TRUE|n| 1|on", "boolean"), "true|false|true|~");
  EXPECT_EQ(round_trip("(1,234.50)|12%|7", "double", {"#,##0.00;(#)", "0%"}), "-1234.5|0.12|7.0");
}

TEST(ValueText, DatesWithOneMeaning) {
  EXPECT_EQ(
      round_trip("2021-01-02T23:00:00-09:00|2021/1/2|2021.01.02|20210102|2021年1月2日|01/02/2021|2021-02-29|44197",
                 "date"),
      "2021-01-02|2021-01-02|2021-01-02|2021-01-02|2021-01-02|~|~|~");
  EXPECT_EQ(round_trip("02.01.2021|Jan 2, 2021|2021-01-02|31.04.2021", "date", {"dd.MM.yyyy", "MMM d, yyyy"}),
            "2021-01-02|2021-01-02|2021-01-02|~");
}

TEST(ValueText, TimesKeepTheirPrecision) {
  EXPECT_EQ(round_trip("2021-01-02T03:04:05.123456789+09:00|1969-12-31 23:59:59.5Z|2021/01/02 3:04|9999-01-01",
                       "timestamp(ns) in UTC"),
            "2021-01-01 18:04:05.123456789Z|1969-12-31 23:59:59.500Z|2021-01-02 03:04:00Z|~");
  EXPECT_EQ(round_trip("0001-01-01 00:00:00.000001|2021-01-02 25:00:00", "timestamp"), "0001-01-01 00:00:00.000001|~");
  EXPECT_EQ(round_trip("03:04:05.006|12", "time(ms)"), "03:04:05.006|~");
  EXPECT_EQ(joined(column_to_text(read("2021-01-02 15:04:05", "timestamp(s)"), {.timestamp_pattern = "d/M/yy h:mm a"})),
            "2/1/21 3:04 PM");
}

TEST(ValueText, ANumberThatDoesNotFitBecomesNull) {
  EXPECT_EQ(joined(column_to_text(convert_column(read("7|3000000000", "long"), arrow::int32()))), "7|~");
  EXPECT_EQ(joined(column_to_text(convert_column(read("7.9|1e19|NaN", "double"), arrow::int64()))), "7|~|~");
}

TEST(ValueText, RandomNumbersReadAndPrintAsTheStandardLibraryDoes) {
  std::mt19937_64 random(1);
  std::vector<std::string> integers;
  std::vector<std::string> fractions;
  for (int count = 0; count < 5000; ++count) {
    integers.push_back(std::to_string(static_cast<std::int64_t>(random()) >> (random() % 64)));
    fractions.push_back(
        fmt::format("{}.{:0{}}", integers.back(), random() >> (30 + (random() % 34)), 1 + (random() % 3)));
  }
  EXPECT_TRUE(column_to_text(convert_column(texts(integers), arrow::int64()))->Equals(texts(integers)));
  const ArrayPtr doubles = convert_column(texts(fractions), arrow::float64());
  const ArrayPtr printed = column_to_text(doubles);
  for (std::int64_t row = 0; row < doubles->length(); ++row) {
    const double value = std::stod(fractions[row]);
    ASSERT_EQ(Reader<double>(*doubles)[row], value) << fractions[row];
    const std::string text{TextReader(*printed)[row]};
    const bool is_plain = std::abs(value) >= 1e-3 && std::abs(value) < 1e7;
    const std::string shortest = fmt::format("{}{}", value, value == std::trunc(value) ? ".0" : "");
    ASSERT_TRUE(is_plain ? text == shortest : std::stod(text) == value) << text;
  }
}

TEST(ValueText, TheCalendarAgreesWithTheStandardLibrary) {
  for (int days = -800'000; days < 3'000'000; days += std::abs(days) < 50'000 ? 1 : 97) {
    const std::chrono::year_month_day expected{std::chrono::sys_days(std::chrono::days(days))};
    const CivilDate date = CivilDate::of(days);
    ASSERT_EQ(std::chrono::year(date.year) / date.month / date.day, expected);
    ASSERT_EQ(date.days(), days);
  }
}

TEST(ValueText, StructsConvertByNameAndUnreadFieldsPassThrough) {
  const ArrayPtr structs = checked(
      arrow::StructArray::Make({unread_column(2), texts({"1", "x"})}, std::vector<std::string>{"skipped", "ID"}));
  const TypePtr type =
      arrow::struct_({{"id", arrow::int32()}, {"absent", arrow::date32()}, {"skipped", arrow::int64()}});
  const ArrayPtr converted = convert_column(structs, type);
  EXPECT_EQ(converted->type()->ToString(), "struct<id: int32, absent: date32[day], skipped: null>");
  EXPECT_EQ(joined(column_to_text(converted)), R"({"id":1}|{})");
  EXPECT_EQ(failure_of([&] { convert_column(structs, arrow::int32()); }).code, "wrong-type");
}

TEST(JsonText, NestedValuesAreCompact) {
  TestStream stream;
  stream.add(
      "value",
      R"([@(a = [0.0], m = [0 -> '']), @(a = [1.5, null, sqrt(-1)], m = [1 -> 'long enough "\\\n\u0001河']), null, @(a = null, m = null)])");
  EXPECT_EQ(joined(column_to_json(stream.batch.columns[0]->Slice(1))),
            R"({"a":[1.5,null,"NaN"],"m":{"1":"long enough \"\\\n\u0001河"}}|~|{})");
  const ArrayPtr literals =
      checked(arrow::StructArray::Make({texts({"1.50"})}, arrow::FieldVector{json_literal_field("n")}));
  EXPECT_EQ(joined(column_to_json(literals)), R"({"n":1.50})");
}

TEST(TypeNames, ATypeSurvivesJsonAndHasAScriptName) {
  const TypePtr type =
      arrow::struct_({arrow::field("unit price", arrow::list(arrow::decimal128(10, 2))), json_literal_field("n"),
                      arrow::field("m", arrow::map(arrow::uint8(), arrow::timestamp(arrow::TimeUnit::NANO, "UTC")))});
  EXPECT_TRUE(type_from_json(type_to_json(*type))->Equals(*type, /*check_metadata=*/true));
  EXPECT_EQ(type_name(*type), "({unit price} as decimal(10,2)[], n as string, m as [short,timestamp])");
  EXPECT_EQ(failure_of([] { type_from_json("decimal(2,3)"); }).code, "bad-type");
}

}  // namespace
}  // namespace millrace
