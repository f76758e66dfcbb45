#include "base/diagnostic.h"

#include <gtest/gtest.h>

namespace millrace {

TEST(Diagnostic, UnderlinesItsSpanAndSuggestsAName) {
  const auto source = std::make_shared<SourceText>("orders", "first\né filter(amuont > 0)");
  const std::vector<std::string> names{"id", "amount"};
  EXPECT_EQ(Error("unknown-column", "no column `{}`", "amuont")
                .at({source, 16, 22})
                .suggest("amuont", names)
                .diagnostic()
                .to_text(),
            "orders:2:10: error[unknown-column]: no column `amuont`\n"
            "  2 | é filter(amuont > 0)\n"
            "    |          ^^^^^^\n"
            "  hint: did you mean `amount`?\n");
}

TEST(Diagnostic, SpellsOutControlCharacters) {
  EXPECT_EQ(Error("bad-value", "`{}`", "\x1B[2J").in_file("a.csv", 3).diagnostic().to_text(),
            "a.csv:3: error[bad-value]: `\\x1B[2J`\n");
}

}  // namespace millrace
