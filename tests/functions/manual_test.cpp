#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "functions/registry.h"
#include "functions/signature.h"

namespace millrace {
namespace {

constexpr std::string_view introduction = R"(# Functions

The functions of [data flow expressions](expressions.md). Names ignore case. A null argument gives null unless the entry
says otherwise.

In a signature, `?` marks an argument that may be left out and `...` one that repeats. `T`, `K` and `V` each stand for one
type, `N` for a number type, `I` for an integer type and `D` for date or timestamp. Any number may be given for a `long` or
a `double`, and a date for a `timestamp`.

Values are shown as `millrace eval --json` prints them. An unmarked example follows Data Factory's manual; `Spark` marks one
where that is silent and Spark or Java decides; `ours` marks our own decision. Every example is a test.

This page is generated from `src/functions/library`: `MILLRACE_UPDATE_GOLDEN=1 ./dev test --gtest_filter='Manual.*'`.
)";

constexpr std::array<std::string_view, 3> group_introductions{"", R"(
For `aggregate`, `pivot` and `window`. They skip nulls unless the entry says otherwise, and of no values give null, or a
count of 0. The examples are of four rows, where `n` is 2, 4, 4, null and `word` is b, a, b, null.
)",
                                                              R"(
For `window`. They ignore its frame. The examples show the same four rows, in the order `asc(n, false)`.
)"};

std::string entry_of(const Function& function) {
  constexpr std::array marks{"", "  (Spark)", "  (ours)"};
  std::string entry = fmt::format("\n**`{}`**\n{}\n\n", Signature::shown(function), function.doc);
  for (const Example& example : function.examples) {
    if (example.expression.empty()) continue;
    entry += fmt::format("    {}  =>  {}{}\n", example.expression, example.value,
                         marks.at(static_cast<std::size_t>(example.basis)));
  }
  return entry;
}

TEST(Manual, TheFunctionsPageIsCurrent) {
  std::string page(introduction);
  for (const FunctionGroup& group : function_groups()) {
    if (std::ranges::all_of(group.functions, [](const Function& function) { return function.doc.empty(); })) continue;
    page += fmt::format("\n## {}\n{}", group.title, group_introductions.at(static_cast<std::size_t>(group.seen)));
    for (const Function& function : group.functions) {
      if (!function.name().starts_with('{')) page += entry_of(function);
    }
  }
  if (std::getenv("MILLRACE_UPDATE_GOLDEN") != nullptr) std::ofstream("docs/functions.md") << page;
  std::ostringstream saved;
  saved << std::ifstream("docs/functions.md").rdbuf();
  EXPECT_TRUE(saved.str() == page) << "docs/functions.md is stale; run this test with MILLRACE_UPDATE_GOLDEN=1";
}

}  // namespace
}  // namespace millrace
