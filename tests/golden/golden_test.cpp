#include <gtest/gtest.h>

#include <fstream>
#include <iomanip>

#include "base/text.h"
#include "support/flow_case.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

struct Section {
  std::string heading;
  std::vector<std::string> words;
  std::string body;
};

std::vector<Section> read_sections(const fs::path& path) {
  std::vector<Section> sections(1);
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with("--- ") && !line.starts_with("=== ")) {
      sections.back().body += line + "\n";
      continue;
    }
    Section& section = sections.emplace_back(Section{line + "\n"});
    std::istringstream words(line.starts_with("===") ? "case" : line.substr(4));
    for (std::string word; words >> std::quoted(word);) section.words.push_back(word);
  }
  return sections;
}

/// What the section's body should be.
std::string play(FlowCase& current, const Section& section) {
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
std::string replay(const std::vector<Section>& sections, const JobSettings& settings) {
  std::string text = sections[0].body;
  std::optional<FlowCase> current;
  for (const Section& section : std::span(sections).subspan(1)) {
    if (section.words[0] == "case" || !current) {
      current.reset();
      current.emplace(settings);
    }
    text += section.heading + play(*current, section);
  }
  return text;
}

class Golden : public testing::TestWithParam<std::string> {};

TEST_P(Golden, Holds) {
  const fs::path path = fs::absolute("tests/golden") / GetParam();
  if (std::getenv("MILLRACE_UPDATE_GOLDEN") != nullptr) {
    const std::string text = replay(read_sections(path), {});
    std::ofstream(path) << text;
  }
  const std::string expected = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  for (const JobSettings& settings : varied_settings()) {
    const std::vector<std::string> wanted = split_text(expected, '\n');
    const std::vector<std::string> got = split_text(replay(read_sections(path), settings), '\n');
    const auto [wanted_line, got_line] = std::ranges::mismatch(wanted, got);
    ASSERT_TRUE(wanted == got) << path.string() << ":" << 1 + (wanted_line - wanted.begin()) << ", with morsels of "
                               << settings.resources.morsel_bytes
                               << " bytes\nwanted: " << (wanted_line == wanted.end() ? "" : *wanted_line)
                               << "\n   got: " << (got_line == got.end() ? "" : *got_line);
  }
}

std::vector<std::string> golden_files() {
  std::vector<std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator("tests/golden")) {
    if (entry.path().extension() == ".test") files.push_back(entry.path().lexically_relative("tests/golden"));
  }
  std::ranges::sort(files);
  return files;
}

std::string test_name(const testing::TestParamInfo<std::string>& info) {
  std::string name = fs::path(info.param).replace_extension();
  std::ranges::replace(name, '/', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Files, Golden, testing::ValuesIn(golden_files()), test_name);

}  // namespace
}  // namespace millrace
