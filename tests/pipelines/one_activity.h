#pragma once

#include "factory/scratch_factory.h"
#include "support/command.h"

namespace millrace {

/// A factory with the store `lake`, whose pipeline is one activity. Datasets are in the container `box`.
class OneActivity : public ScratchFactory {
 protected:
  void SetUp() override { define("linkedService/lake", R"({"type": "AzureBlobFS"})"); }

  /// `path` is a folder if it ends in a slash. `more` is further `typeProperties`.
  void dataset(const std::string& name, std::string_view type, const std::string& path, std::string_view more = "") {
    const std::size_t slash = path.rfind('/');
    Json properties = Json::parse(fmt::format("{{{}}}", more));
    properties["location"] = {
        {"fileSystem", "box"}, {"folderPath", path.substr(0, slash)}, {"fileName", path.substr(slash + 1)}};
    const Json service = {{"referenceName", "lake"}};
    define("dataset/" + name,
           Json{{"type", type}, {"linkedServiceName", service}, {"typeProperties", properties}}.dump());
  }

  std::string put(const std::string& path, std::string_view content) const {
    return scratch.write("data/lake/box/" + path, content);
  }

  /// Each file in a folder and its content.
  std::map<std::string, std::string> files_in(const std::string& folder) const {
    const std::string start = "data/lake/box/" + folder + "/";
    std::map<std::string, std::string> files;
    for (const std::string& entry : scratch.entries()) {
      if (entry.starts_with(start) && !is_directory(scratch.root() / entry))
        files[entry.substr(start.size())] = scratch.read(entry);
    }
    return files;
  }

  /// Returns the activity's record. The datasets `in` and `out` are its input and output, and `in` its `dataset`.
  Json run(std::string_view type, std::string_view settings, std::vector<std::string> flags = {},
           const JobSettings& job = {}) {
    Json activity =
        Json::parse(R"({"name": "act", "inputs": [{"referenceName": "in"}], "outputs": [{"referenceName": "out"}],
        "linkedServiceName": {"referenceName": "service"}})");
    activity["type"] = type;
    activity["typeProperties"] = Json::parse(fmt::format("{{{}}}", settings));
    if (type != "Copy") activity["typeProperties"]["dataset"] = {{"referenceName", "in"}};
    define("pipeline/one", Json{{"activities", Json::array({activity})}}.dump());
    flags.insert(flags.begin(), {"run", scratch.root(), "one", "--json"});
    const Outcome outcome = run_millrace(flags, job);
    printed = outcome.results + outcome.messages;
    return Json::parse(outcome.results).at("run").at("activities").at(0);
  }

  static std::string error_of(const Json& record) { return record["error"].value("message", ""); }
  bool says(std::string_view text) const { return printed.find(text) != std::string::npos; }

  std::string printed;
};

}  // namespace millrace
