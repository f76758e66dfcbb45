#include <gtest/gtest.h>

#include <deque>

#include "factory/connections.h"
#include "pipeline_expressions/syntax.h"
#include "support/failure_of.h"

namespace millrace {
namespace {

class PublishedFactories : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::filesystem::path folder = "../shared/factories";
    if (!exists(folder)) GTEST_SKIP() << folder << " is not there";
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      if (exists(entry.path() / "dataset")) factories.emplace_back(entry.path());
    }
    ASSERT_FALSE(factories.empty());
  }

  std::deque<Factory> factories;
};

TEST_F(PublishedFactories, EveryDatasetHasAStandInOrSaysWhatItNeeds) {
  std::map<std::string, int> outcomes;
  for (const Factory& factory : factories) {
    const Connections connections(factory, {}, {});
    for (const std::string& name : factory.names(ResourceKind::dataset)) {
      GivenParameters given;
      const auto find_container = [&] {
        connections.container(resolve_dataset(factory, {"in", Reference{name}}, {}, given), given);
      };
      ++outcomes[failure_of(find_container).code];
    }
  }
  EXPECT_GT(outcomes["no failure"], 600);
  for (const char* code : {"no failure", "missing-parameter", "not-supported", "unknown-resource"})
    outcomes.erase(code);
  // One calls `item()`, which only a ForEach gives, and one lost a quote when its secret was removed.
  EXPECT_EQ(outcomes, (std::map<std::string, int>{{"out-of-scope", 1}, {"syntax", 1}}));
}

void expect_strings_parse(const Json& json) {
  if (json.is_structured()) std::ranges::for_each(json, expect_strings_parse);
  if (!json.is_string()) return;
  const Diagnostic failure = failure_of([&] { pipeline_expressions::parse(json.get<std::string>()); });
  EXPECT_EQ(failure.code, "no failure") << failure.to_text();
}

TEST_F(PublishedFactories, EveryExpressionInAPipelineParses) {
  for (const Factory& factory : factories) {
    for (const Resource* pipeline : factory.readable(ResourceKind::pipeline)) {
      expect_strings_parse(pipeline->properties);
    }
  }
}

}  // namespace
}  // namespace millrace
