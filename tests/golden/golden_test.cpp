// Runs the text files beside this one. docs/development.md describes their format.

#include <gtest/gtest.h>

#include <fstream>
#include <iomanip>
#include <regex>

#include "base/text.h"
#include "jobs/flow_job.h"
#include "script/parser.h"
#include "support/command.h"
#include "support/scratch_folder.h"
#include "types/type_names.h"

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

class Case {
 public:
  explicit Case(const JobSettings& settings) : settings_(settings) { fs::current_path(folder_.root()); }
  ~Case() { fs::current_path(home_); }

  /// What the section's body should be.
  std::string play(const Section& section) {
    const auto& words = section.words;
    if (words[0] == "run") return run({words.begin() + 1, words.end()});
    if (words[0] == "expect") return preview(words[1], {words.begin() + 2, words.end()});
    if (words[0] == "written") return written(words[1]);
    if (words[0] == "file") folder_.write(words[1], section.body);
    if (words[0] == "given") give(words[1], words.size() > 2 ? words[2] : "delimited", section.body);
    if (words[0] == "flow") script_ = section.body;
    return section.body;
  }

 private:
  static Json reference(const std::string& name) { return {{"referenceName", name}}; }

  void add_dataset(const std::string& name, const std::string& format, const std::string& folder) {
    const Json location{{"type", "AzureBlobFSLocation"}, {"folderPath", folder}};
    const Json properties{
        {"type", format == "delimited" ? "DelimitedText" : format},
        {"linkedServiceName", reference("lake")},
        {"typeProperties", {{"location", location}, {"firstRowAsHeader", true}, {"escapeChar", "\""}}}};
    folder_.write("dataset/" + name + ".json", Json{{"name", name}, {"properties", properties}}.dump());
  }

  void give(const std::string& source, const std::string& format, const std::string& body) {
    folder_.write(fmt::format("data/lake/{0}/{0}.{1}", source, format == "delimited" ? "csv" : format), body);
    formats_[source] = format;
  }

  /// Each source and sink gets a dataset whose folder has its name: CSV with a header, unless it was given otherwise.
  void write_factory() {
    if (script_.empty()) return;
    Json streams = Json::array();
    const std::regex stream_name(R"(~> (\w+))");
    for (std::sregex_iterator match(script_.begin(), script_.end(), stream_name); match != std::sregex_iterator();
         ++match) {
      const std::string name = (*match)[1];
      add_dataset(name, formats_.contains(name) ? formats_[name] : "delimited", name);
      streams.push_back({{"name", name},
                         {name.starts_with("inline") ? "linkedService" : "dataset",
                          reference(name.starts_with("inline") ? "lake" : name)}});
    }
    const Json flow{{"type", "MappingDataFlow"}, {"typeProperties", {{"sources", streams}, {"script", script_}}}};
    folder_.write("dataflow/flow.json", Json{{"name", "flow"}, {"properties", flow}}.dump());
    folder_.write("linkedService/lake.json", R"({"name": "lake", "properties": {"type": "AzureBlobFS"}})");
  }

  std::string run(const std::vector<std::string>& arguments) {
    write_factory();
    const Outcome outcome = run_millrace(arguments, settings_);
    static const std::regex seconds(R"(, [0-9.]+ s\n|,"seconds":[0-9.e-]+)");
    std::string text =
        std::regex_replace(outcome.messages, seconds, "\n") + std::regex_replace(outcome.results, seconds, "");
    return outcome.status == 0 ? text : text + fmt::format("exit {}\n", outcome.status);
  }

  std::string preview(const std::string& stream, const std::vector<std::string>& parameters) {
    write_factory();
    const Factory factory(".");
    const Connections connections(factory, "", {});
    GivenParameters given(parameters);
    try {
      return table_text(preview_flow({factory, connections, given}, "flow", stream, 1000, settings_));
    } catch (const Error& error) {
      return error.diagnostic().to_text();
    }
  }

  static std::string table_text(const Preview& preview) {
    std::string text;
    for (const Diagnostic& warning : preview.report.warnings) text += warning.to_text();
    std::vector<std::string> cells;
    for (const Column& column : preview.columns) cells.push_back(column.name + ":" + type_name(*column.type));
    text += fmt::format("{}\n", fmt::join(cells, " | "));
    for (const Batch& batch : preview.batches) {
      for (std::int64_t row = 0; row < batch.rows; ++row) {
        cells.clear();
        for (const ArrayPtr& column : batch.columns) {
          const auto value = std::static_pointer_cast<arrow::StringArray>(column_to_text(column->Slice(row, 1)));
          cells.push_back(value->IsNull(0) ? "null" : value->GetString(0));
        }
        text += fmt::format("{}\n", fmt::join(cells, " | "));
      }
    }
    return text;
  }

  /// A file's content; or each file in a folder, by name.
  std::string written(const std::string& path) const {
    if (!fs::exists(path)) return "(nothing)\n";
    if (!fs::is_directory(path)) return folder_.read(path);
    static const std::regex run_token("tid-[0-9]+-[0-9a-f]+");
    std::string text;
    for (const std::string& entry : folder_.entries()) {
      if (!entry.starts_with(path + "/") || fs::is_directory(entry)) continue;
      text += fmt::format("[{}]\n{}", std::regex_replace(entry.substr(path.size() + 1), run_token, "tid"),
                          folder_.read(entry));
    }
    return text;
  }

  const JobSettings& settings_;
  fs::path home_ = fs::current_path();
  ScratchFolder folder_;
  std::string script_;
  std::map<std::string, std::string> formats_;
};

/// The file as it would be if every expectation were what happened.
std::string replay(const std::vector<Section>& sections, const JobSettings& settings) {
  std::string text = sections[0].body;
  std::optional<Case> current;
  for (const Section& section : std::span(sections).subspan(1)) {
    if (section.words[0] == "case" || !current) {
      current.reset();
      current.emplace(settings);
    }
    text += section.heading + current->play(section);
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
