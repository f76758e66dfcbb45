#include <gtest/gtest.h>

#include <fstream>

#include "cluster/spark_process.h"
#include "support/flow_case.h"
#include "support/restless_cluster.h"
#include "testing/test_file.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

/// What the section's body should be.
std::string play(FlowCase& current, const TestSection& section) {
  const auto& words = section.words;
  if (words[0] == "run") return current.run({words.begin() + 1, words.end()});
  if (words[0] == "expect") return current.preview(words[1], {words.begin() + 2, words.end()});
  if (words[0] == "written") return current.written(words[1]);
  if (words[0] == "file") current.folder().write(words[1], section.body);
  if (words[0] == "given") current.give(words[1], words.size() > 2 ? words[2] : "delimited", section.body);
  if (words[0] == "flow") current.set_script(section.body);
  return section.body;
}

/// The file as it would be if every expectation were what happened.
std::string replay(const std::string& text, const JobSettings& settings) {
  std::vector<TestSection> sections = parse_test_file(text);
  for (const std::span<TestSection> one : cases_in(sections)) {
    FlowCase current(settings);
    for (TestSection& section : one) section.body = play(current, section);
  }
  return test_file_text(sections);
}

void expect_to_hold(const std::string& file, const JobSettings& settings) {
  const std::string expected = written_text(fs::absolute("tests/golden") / file);
  const std::string difference = line_difference(expected, replay(expected, settings));
  ASSERT_TRUE(difference.empty()) << file << (settings.cluster ? ", on a cluster" : "") << ", with morsels of "
                                  << settings.resources.morsel_bytes << " bytes: " << difference;
}

class Golden : public testing::TestWithParam<std::string> {};

TEST_P(Golden, Holds) {
  if (std::getenv("MILLRACE_UPDATE_GOLDEN") != nullptr) {
    const fs::path path = fs::absolute("tests/golden") / GetParam();
    const std::string text = replay(written_text(path), {});
    std::ofstream(path) << text;
  }
  for (const JobSettings& settings : settings_with_clusters())
    ASSERT_NO_FATAL_FAILURE(expect_to_hold(GetParam(), settings));
}

class GoldenOnSpark : public Golden {};

TEST_P(GoldenOnSpark, Holds) {
  static const std::shared_ptr<Cluster> spark = start_spark("local[2]", {}, Cancellation());
  expect_to_hold(GetParam(), on_cluster(3, spark));
}

std::vector<std::string> golden_files() {
  std::vector<std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator("tests/golden")) {
    if (entry.path().extension() == ".test") files.push_back(entry.path().lexically_relative("tests/golden"));
  }
  std::ranges::sort(files);
  return files;
}

/// Each case takes Spark a second or more.
std::vector<std::string> files_for_spark() {
  if (std::getenv("MILLRACE_ALL_ON_SPARK") != nullptr) return golden_files();
  return {"transforms/key_generate.test", "transforms/lookup.test", "transforms/window.test"};
}

std::string test_name(const testing::TestParamInfo<std::string>& info) {
  std::string name = fs::path(info.param).replace_extension();
  std::ranges::replace(name, '/', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Files, Golden, testing::ValuesIn(golden_files()), test_name);
INSTANTIATE_TEST_SUITE_P(Files, GoldenOnSpark, testing::ValuesIn(files_for_spark()), test_name);

}  // namespace
}  // namespace millrace
