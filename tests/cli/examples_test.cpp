#include <gtest/gtest.h>

#include "base/text.h"
#include "support/command.h"
#include "support/restless_cluster.h"
#include "support/scratch_folder.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

std::string content_of(const fs::path& path) { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); }

/// A copy of an example's input, without what earlier runs of it wrote.
class Example : public ScratchFolder {
 public:
  Example(const std::string& name, const std::string& input) {
    fs::create_directories(root() / "lake/files");
    fs::copy("examples/" + name + "/data/lake/files/" + input, root() / "lake/files" / input);
  }
};

TEST(Examples, NestedXmlFlowsGiveTheExpectedFiles) {
  for (const JobSettings& settings : settings_with_clusters()) {
    const Example data("nested-xml", "in");
    for (const std::string flow : {"fixed", "rules", "deep", "leaves", "no_projection"}) {
      const Outcome outcome = run_millrace({"run", "examples/nested-xml", flow, "--data", data.root()}, settings);
      EXPECT_EQ(outcome.status, 0) << outcome.messages;
      EXPECT_EQ(data.read("lake/files/out/" + flow + ".csv"),
                content_of("examples/nested-xml/expected/" + flow + ".csv"));
    }
    run_millrace({"convert", data.path("lake/files/in/beings.xml"), "-o", data.path("out.csv")}, settings);
    EXPECT_EQ(data.read("out.csv"), content_of("examples/nested-xml/expected/convert.csv"));
  }
}

TEST(Examples, AClashNamesBothPathsAndWritesNothing) {
  const Example data("nested-xml", "in");
  const auto before = data.entries();
  const Outcome outcome = run_millrace({"run", "examples/nested-xml", "clash", "--data", data.root()});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_NE(outcome.messages.find("`living-being.animal.name` and `living-being.creature.name`"), std::string::npos);
  EXPECT_EQ(data.entries(), before);
}

TEST(Examples, SplitRowsWritesOneFileByFlowOrPipeline) {
  for (const JobSettings& settings : settings_with_clusters()) {
    for (const std::string name : {"colors", "run_colors"}) {
      const Example data("split-rows", "horizontal");
      auto expected = data.entries();
      expected.insert({"lake/files/vertical", "lake/files/vertical/vertical.csv"});
      EXPECT_EQ(run_millrace({"run", "examples/split-rows", name, "--data", data.root()}, settings).status, 0);
      EXPECT_EQ(data.read("lake/files/vertical/vertical.csv"), content_of("examples/split-rows/expected/vertical.csv"));
      fs::remove_all(data.root() / ".millrace");
      EXPECT_EQ(data.entries(), expected);
    }
  }
}

TEST(Examples, SorterFlowsGiveTheExpectedFiles) {
  for (const JobSettings& settings : settings_with_clusters()) {
    const Example data("sorter", "in");
    for (const std::string flow :
         {"adf_sort", "ignore_case", "by_parameter", "nulls_low_distinct", "upper_case_first"}) {
      const Outcome outcome = run_millrace({"run", "examples/sorter", flow, "--data", data.root()}, settings);
      EXPECT_EQ(outcome.status, 0) << outcome.messages;
      EXPECT_EQ(data.read("lake/files/out/" + flow + ".csv"), content_of("examples/sorter/expected/" + flow + ".csv"));
    }
  }
}

TEST(Examples, TheTutorialsFactoryChecksAndPassesItsTests) {
  const Outcome checked = run_millrace({"check", "examples/control-table", "--execute"});
  EXPECT_EQ(checked.status, 0) << checked.results << checked.messages;
  const Outcome tested = run_millrace({"test", "examples/control-table", "--coverage"});
  const std::string said = tested.results + tested.messages;
  EXPECT_EQ(tested.status, 0) << said;
  EXPECT_NE(said.find("11 of 11 steps ran\n3 passed, 0 failed"), std::string::npos) << said;
}

TEST(ConvertCases, GiveTheExpectedFile) {
  int cases = 0;
  for (const fs::path& folder : fs::directory_iterator("tests/convert_cases")) {
    if (!fs::is_directory(folder)) continue;
    ++cases;
    for (const JobSettings& settings : settings_with_clusters()) {
      const ScratchFolder scratch;
      std::vector<std::string> arguments = split_text(content_of(folder / "args"), '\n');
      std::erase(arguments, "");
      arguments.insert(arguments.begin(), {"convert", folder / "in*.*", "-o", scratch.path("out.csv")});
      const Outcome outcome = run_millrace(arguments, settings);
      EXPECT_TRUE(scratch.read("out.csv") == content_of(folder / "expected.csv"))
          << folder << " with morsels of " << settings.resources.morsel_bytes << ": " << outcome.messages
          << abbreviated(scratch.read("out.csv"));
    }
  }
  EXPECT_GE(cases, 20);
}

TEST(Manual, TheTransformationsPageIsCurrent) {
  if (std::getenv("MILLRACE_UPDATE_GOLDEN") != nullptr)
    std::ofstream("docs/transformations.md") << transformation_manual();
  EXPECT_EQ(content_of("docs/transformations.md"), transformation_manual())
      << "run the tests with MILLRACE_UPDATE_GOLDEN=1";
}

}  // namespace
}  // namespace millrace
