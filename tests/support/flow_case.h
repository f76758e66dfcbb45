#pragma once

// Runs the text files beside this one. docs/development.md describes their format.

#include <regex>

#include "base/text.h"
#include "jobs/flow_job.h"
#include "script/parser.h"
#include "support/command.h"
#include "support/scratch_folder.h"
#include "types/type_names.h"

namespace millrace {

/// A flow and its files in a new folder, which is the current one while this lasts.
class FlowCase {
 public:
  explicit FlowCase(const JobSettings& settings) : settings_(settings) {
    std::filesystem::current_path(folder_.root());
  }
  ~FlowCase() { std::filesystem::current_path(home_); }

  void set_script(std::string script) { script_ = std::move(script); }
  const ScratchFolder& folder() const { return folder_; }

  void give(const std::string& source, const std::string& format, const std::string& body) {
    folder_.write(fmt::format("data/lake/{0}/{0}.{1}", source, format == "delimited" ? "csv" : format), body);
    formats_[source] = format;
  }

  std::string run(const std::vector<std::string>& arguments) {
    write_factory();
    const Outcome outcome = run_millrace(arguments, settings_);
    static const std::regex seconds(R"(, [0-9.]+ s\n|,"seconds":[0-9.e-]+)");
    std::string text =
        std::regex_replace(outcome.messages, seconds, "\n") + std::regex_replace(outcome.results, seconds, "");
    return outcome.status == 0 ? text : text + fmt::format("exit {}\n", outcome.status);
  }

  std::string preview(const std::string& stream, const std::vector<std::string>& parameters = {}) {
    write_factory();
    const Factory factory(".");
    const Connections connections(factory, "", {});
    GivenParameters given(parameters);
    try {
      return table_text(preview_flow({factory, connections, given}, "flow", stream, 100'000, settings_));
    } catch (const Error& error) {
      return error.diagnostic().to_text();
    }
  }

  /// A file's content; or each file in a folder, by name.
  std::string written(const std::string& path) const {
    if (!std::filesystem::exists(path)) return "(nothing)\n";
    if (!std::filesystem::is_directory(path)) return folder_.read(path);
    static const std::regex run_token("tid-[0-9]+-[0-9a-f]+");
    std::string text;
    for (const std::string& entry : folder_.entries()) {
      if (!entry.starts_with(path + "/") || std::filesystem::is_directory(entry)) continue;
      text += fmt::format("[{}]\n{}", std::regex_replace(entry.substr(path.size() + 1), run_token, "tid"),
                          folder_.read(entry));
    }
    return text;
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

  const JobSettings& settings_;
  std::filesystem::path home_ = std::filesystem::current_path();
  ScratchFolder folder_;
  std::string script_;
  std::map<std::string, std::string> formats_;
};

}  // namespace millrace
