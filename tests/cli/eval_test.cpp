#include <gtest/gtest.h>

#include <sstream>

#include "cli/command_line.h"

namespace millrace {
namespace {

/// The exit status, then what was printed on both streams.
std::string eval(std::vector<std::string> arguments) {
  std::ostringstream printed;
  Console console(printed, printed, false);
  arguments.insert(arguments.begin(), "eval");
  const int status = run_command_line(std::move(arguments), {}, console);
  return fmt::format("{} {}", status, printed.str());
}

TEST(Eval, PrintsTextBareAndAllElseAsJson) {
  EXPECT_EQ(eval({"upper('a\"é')"}), "0 A\"É\n");
  EXPECT_EQ(eval({"upper('a\"é')", "--json"}), "0 \"A\\\"É\"\n");
  EXPECT_EQ(eval({"[10, 20] + [30]"}), "0 [10,20,30]\n");
  EXPECT_EQ(eval({"--json", "@(day = toDate('2021'), bytes = encode('a'), none = null)"}),
            "0 {\"day\":\"2021-01-01\",\"bytes\":\"61\",\"none\":null}\n");
  EXPECT_EQ(eval({"--json", "toDecimal('12345678901234567890.1', 30, 2)"}), "0 12345678901234567890.10\n");
  EXPECT_EQ(eval({"--pipeline", "@add(1, 2)"}), "0 3\n");
}

TEST(Eval, AnExpressionMayStartWithAMinus) {
  EXPECT_EQ(eval({"-abs(2) * 3", "--json"}), "0 -6\n");
  EXPECT_EQ(eval({"-1 + 3"}), "0 2\n");
  EXPECT_EQ(eval({"--", "-(1)"}), "0 -1\n");
}

TEST(Eval, AMistakeIsReported) {
  EXPECT_EQ(eval({"uper('a')"}),
            "1 expression:1:1: error[unknown-function]: there is no function `uper`\n"
            "  1 | uper('a')\n"
            "    | ^^^^\n"
            "  hint: did you mean `upper`?\n");
  EXPECT_EQ(eval({"1", "+", "2"}), "2 error[bad-call]: eval takes one expression, in quotes\n");
}

}  // namespace
}  // namespace millrace
