#include <gtest/gtest.h>

#include <map>

#include "functions/evaluation.h"
#include "functions/registry.h"
#include "functions/signature.h"
#include "script/printer.h"
#include "support/failure_of.h"
#include "types/take.h"
#include "types/type_names.h"

// Tests that are generated from the declarations of the functions.
namespace millrace {
namespace {

void for_each_example(const std::function<void(const Function&, const Example&)>& test) {
  for (const FunctionGroup& group : function_groups()) {
    if (group.seen != FunctionGroup::Seen::row) continue;
    for (const Function& function : group.functions) {
      for (const Example& example : function.examples) {
        SCOPED_TRACE(example.expression);
        if (!example.expression.empty()) test(function, example);
      }
    }
  }
}

TEST(Declarations, EveryFunctionHasADocLineAndAnExample) {
  for (const std::string& name : function_names()) {
    for (const Function* function : overloads_of(name)) {
      EXPECT_TRUE(function->doc.ends_with('.')) << name;
      EXPECT_NE(function->examples[0].expression.find(name + "("), std::string_view::npos) << name;
    }
  }
}

TEST(Declarations, EveryExampleHolds) {
  for_each_example([](const Function&, const Example& example) {
    EXPECT_EQ(value_of_expression(example.expression), example.value);
  });
}

/// The example's own argument, a null, and values at the edges of its type.
std::vector<std::string> variants_of(const script::Node& argument) {
  static const std::map<std::string, std::vector<std::string>> edges{
      {"string", {"''", "' カワウソ, 12 '", "'a text that is longer than thirty-two bytes, a.b.c'"}},
      {"integer", {"0", "-1", "3", "toInteger(-2147483648)"}},
      {"long", {"0L", "9223372036854775807L"}},
      {"double", {"0.0", "-1e300", "sqrt(-1)"}},
      {"boolean", {"true", "false"}},
      {"date", {"toDate('1969-12-31')", "toDate('9999-12-31')"}},
      {"timestamp", {"toTimestamp(-1L)"}},
      {"binary", {"unhex('')", "unhex('00ff')"}},
      {"integer[]", {"slice([1], 2)", "[null, 20, 3, 20]"}},
      {"string[]", {"array()", "['b', '', 'b']"}}};
  const std::string text = script::print(argument);
  const std::string type = type_name(*TestStream().bind(text).type());
  std::vector<std::string> variants{text, fmt::format("(null ? {})", type)};
  if (edges.contains(type)) variants.insert(variants.end(), edges.at(type).begin(), edges.at(type).end());
  return variants;
}

/// Calls of one function that differ in their arguments, each of which is text.
class Calls {
 public:
  Calls(const Function& function, const script::Node& example) : name_(function.name()) {
    std::vector<std::string> own;
    for (const script::Node& argument : example.children) own.push_back(script::print(argument));
    for (std::size_t index = 0; index < own.size(); ++index) {
      const Signature::Parameter& parameter = Signature::of(function).parameter(index);
      if (parameter.is_fixed || parameter.is_lambda() || (name_ == "flatten" && index > 0)) continue;
      free_.push_back(index);
      for (const std::string& variant : variants_of(example.children[index])) {
        std::vector<std::string> arguments = own;
        arguments[index] = variant;
        // A variant that makes the call an error, such as a malformed pattern, has no value to compare.
        if (failure_of([&] { TestStream().values(call(arguments)); }).code == "no failure")
          rows_.emplace_back(index, arguments);
      }
    }
  }

  /// Each free argument as a column beside constants, and then all of them as columns.
  void check() const {
    for (const std::size_t index : free_) check({index});
    if (free_.size() > 1) check(free_);
  }

 private:
  std::string call(const std::vector<std::string>& arguments) const {
    return fmt::format("{}({})", name_, fmt::join(arguments, ","));
  }

  void check(const std::vector<std::size_t>& as_columns) const {
    std::vector<std::vector<std::string>> rows;
    for (const auto& [varied, arguments] : rows_) {
      if (std::ranges::count(as_columns, varied) > 0) rows.push_back(arguments);
    }
    TestStream stream;
    std::vector<std::string> arguments = rows.front();
    for (const std::size_t index : as_columns) {
      std::vector<std::string> values;
      values.reserve(rows.size());
      for (const auto& row : rows) values.push_back(row[index]);
      arguments[index] = fmt::format("c{}", index);
      stream.add(arguments[index], fmt::format("[{}]", fmt::join(values, ",")));
    }
    SCOPED_TRACE(call(arguments));
    const Expression bound = stream.bind(call(arguments));
    std::vector<std::string> expected;
    expected.reserve(rows.size());
    for (const auto& row : rows) expected.push_back(as_constants(row, bound.type()));
    check_layouts(stream, bound, expected);
  }

  /// A literal has fewer digits than its column's type, which shows in the scale of a decimal quotient.
  std::string as_constants(const std::vector<std::string>& arguments, const TypePtr& type) const {
    const TestStream empty;
    const Expression constant = empty.bind(call(arguments));
    if (arrow::is_decimal(*type) && !constant.type()->Equals(*type)) return "";
    return printed_rows(empty.evaluate(constant)).front();
  }

  static void check_layouts(const TestStream& stream, const Expression& bound,
                            const std::vector<std::string>& expected) {
    const std::vector<std::string> whole = printed_rows(stream.evaluate(bound));
    for (std::size_t row = 0; row < expected.size(); ++row) {
      if (!expected[row].empty()) {
        EXPECT_EQ(whole[row], expected[row]) << "row " << row;
      }
    }
    EXPECT_TRUE(stream.evaluate(bound)->type()->Equals(*bound.type()));
    EXPECT_EQ(printed_rows(stream.evaluate(Expression::from_json(bound.to_json()))), whole)
        << "after a trip through JSON";
    const auto rearranged = [&](const std::vector<std::int32_t>& rows, std::int64_t skipped) {
      TestStream other = stream;
      other.batch = take(stream.batch, rows);
      for (ArrayPtr& column : other.batch.columns) column = column->Slice(skipped);
      other.batch.rows -= skipped;
      std::vector<std::string> wanted;
      for (const std::int32_t row : std::span(rows).subspan(skipped)) wanted.push_back(whole[row]);
      EXPECT_EQ(printed_rows(other.evaluate(bound)), wanted) << rows.size() << " rows less the first " << skipped;
    };
    std::vector<std::int32_t> cycle(75);  // More than a word of bits.
    for (std::size_t row = 0; row < cycle.size(); ++row) cycle[row] = static_cast<std::int32_t>(row % whole.size());
    rearranged(cycle, 3);
    rearranged({1, 1, 1}, 0);  // The second variant is the null.
    rearranged({1, 0}, 1);
    rearranged({0}, 1);
  }

  std::string name_;
  std::vector<std::size_t> free_;
  /// The argument that differs from the example's, and all the arguments.
  std::vector<std::pair<std::size_t, std::vector<std::string>>> rows_;
};

TEST(Declarations, ConstantColumnNullAndSlicedArgumentsAgree) {
  for_each_example([](const Function& function, const Example& example) {
    const script::Node call = parsed(example.expression);
    if (call.is_call(function.name())) {
      const Diagnostic failure = failure_of([&] { Calls(function, call).check(); });
      EXPECT_EQ(failure.code, "no failure") << failure.to_text();
    }
  });
}

}  // namespace
}  // namespace millrace
