#include <gtest/gtest.h>

#include "base/text.h"
#include "functions/registry.h"
#include "support/flow_case.h"

namespace millrace {
namespace {

/// As JSON, with a window's rows in an array.
std::string value_of(std::string_view expression, FunctionGroup::Seen seen) {
  const JobSettings settings;
  FlowCase flow(settings);
  flow.give("rows", "delimited", "n,word\n2,b\n4,a\n4,b\n,\n");
  const std::string steps = seen == FunctionGroup::Seen::group
                                ? fmt::format("rows aggregate(value = [{}]) ~> out", expression)
                                : fmt::format(
                                      "rows window(asc(n, false), value = {}) ~> each\n"
                                      "each aggregate(value = [collect(value)]) ~> out",
                                      expression);
  flow.set_script("source(output(n as integer, word as string)) ~> rows\n" + steps);
  const std::string array = split_text(flow.preview("out"), '\n').at(1);
  return array.substr(1, array.size() - 2);
}

TEST(Declarations, EveryExampleOfManyRowsHolds) {
  int examples = 0;
  for (const FunctionGroup& group : function_groups()) {
    for (const Function& function : group.seen == FunctionGroup::Seen::row ? Functions() : group.functions) {
      for (const Example& example : function.examples) {
        if (example.expression.empty()) continue;
        EXPECT_EQ(value_of(example.expression, group.seen), example.value) << example.expression;
        ++examples;
      }
    }
  }
  EXPECT_GT(examples, 50);
}

}  // namespace
}  // namespace millrace
