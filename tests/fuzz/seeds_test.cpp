#include <gtest/gtest.h>

#include "fuzz/targets.h"

namespace millrace::fuzz {
namespace {

TEST(Fuzzing, EachTargetTakesItsSeedsAndItsPastFindings) {
  for (const Target& target : all_targets()) {
    Seeds inputs = target.seeds();
    EXPECT_GE(inputs.size(), 3) << target.name;
    const std::filesystem::path findings = "tests/fuzz/findings/" + target.name;
    if (exists(findings)) std::ranges::move(files_in({findings}, ""), std::back_inserter(inputs));
    for (const std::string& input : inputs) EXPECT_NO_THROW(try_input(target, input)) << target.name << ": " << input;
  }
}

}  // namespace
}  // namespace millrace::fuzz
