#include "designer/dropped_file.h"

#include <algorithm>

#include "designer/definition_files.h"
#include "designer/documents.h"
#include "designer/input_tree.h"
#include "engine/morsels.h"
#include "factory/json_access.h"
#include "formats/excel/reader.h"
#include "jobs/convert/inputs.h"
#include "jobs/convert/saved_factory.h"
#include "jobs/convert/tables.h"
#include "stores/link_fence.h"

namespace millrace::designer {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t most_rows = 100;

ConvertRequest request_for(const std::string& file, const Json& choices) {
  ConvertRequest request{.inputs = {file},
                         .encoding = text_property(choices, "encoding"),
                         .no_header = !flag_property(choices, "hasHeader", true),
                         .sheet = text_property(choices, "sheet"),
                         .record = text_property(choices, "record"),
                         .cross = true};
  if (const std::string delimiter = text_property(choices, "delimiter"); !delimiter.empty())
    request.delimiter = delimiter;
  if (const std::int64_t lines = integer_property(choices, "skipLines", -1); lines >= 0) request.skip_lines = lines;
  for (const Json& list : array_property(choices, "unrolls")) request.unrolls.push_back(list.get<std::string>());
  return request;
}

/// The command's notes speak of its flags.
JobSettings without_notes(JobSettings settings) {
  settings.on_note = [](const std::string&) {};
  settings.on_progress = [](std::string_view, double) {};
  return settings;
}

TableSchema whole_schema(Source& source, const ConvertRequest& request, bool typed, const JobSettings& settings,
                         JobReport& report) {
  TableSchema schema = infer_schema(source, request, typed, {}, settings, report);
  if (!source.format.is_typed()) settle_leaves(schema.row, typed, false);
  return schema;
}

Json describe_source(const Source& source, const TableSchema& schema, const Resources& resources) {
  Json candidates = Json::array();
  for (const auto& [path, records, values] : schema.candidates)
    candidates.push_back({{"path", path}, {"records", records}, {"values", values}});
  Json description{{"format", Json(source.format)["kind"]}, {"candidates", candidates}, {"sheets", Json::array()}};
  if (source.format.has_documents()) {
    description["record"] = schema.record_path();
    description["root"] = "/" + schema.row.fields[0].key;
  }
  if (source.format.kind == InputFormat::Kind::excel) {
    const SheetNames sheets = sheet_names_of(source.files[0].input, source.format, resources);
    description.update({{"sheets", sheets.all}, {"sheet", sheets.all[sheets.chosen]}});
  }
  return description;
}

/// One that is still its stand-in, so that the flow finds the copy of the file and writes beside it.
std::string local_service_name(const Workspace& workspace) {
  for (int number = 1;; ++number) {
    const std::string name = number == 1 ? "local_files" : fmt::format("local_files_{}", number);
    const Resource* service = workspace.factory.find(ResourceKind::linked_service, name);
    if (service == nullptr) return name;
    const bool is_ours = service->name == name && service->properties == stand_in_service(name);
    if (is_ours && workspace.connections.binding_of(name).kind == ServiceBinding::Kind::unbound) return name;
  }
}

std::string free_dataset_name(const Factory& factory, const std::string& stem) {
  std::string name = stem;
  for (int number = 2; factory.find(ResourceKind::dataset, name) != nullptr; ++number)
    name = fmt::format("{}_{}", stem, number);
  return name;
}

}  // namespace

Json preview_dropped(const std::string& file, const Json& choices, const JobSettings& settings) {
  const ConvertRequest request = request_for(file, choices);
  const JobSettings quiet = without_notes(settings);
  JobReport report;
  std::vector<Source> sources = convert_sources(request, {}, quiet.resources);
  const TableSchema schema = whole_schema(sources[0], request, true, quiet, report);
  Json preview = describe_source(sources[0], schema, quiet.resources);
  preview["hasOtherFormats"] = sources.size() > 1;
  Graph graph;
  Table table = add_tables(graph, std::move(sources[0]), schema, Places(schema), request)[0];
  Json columns = Json::array();
  for (const Table::Column& column : table.columns) {
    const arrow::DataType& type = *column.value.type();
    columns.push_back({{"name", column.name},
                       {"type", brief_type_name(type)},
                       {"isList", type.id() == arrow::Type::LIST},
                       {"values", Json::array()}});
  }
  table.project(graph);
  std::int64_t rows = 0;
  const auto keep = [&](const Batch& batch) {
    const Batch shown = slice(batch, 0, std::min(batch.rows, most_rows - rows));
    for (std::size_t position = 0; position < columns.size(); ++position) {
      for (Json& value : brief_values(shown.columns[position])) columns[position]["values"].push_back(std::move(value));
    }
    rows += batch.rows;
    return rows <= most_rows;
  };
  run_unwritten(graph.plan_for(table.node, "table", quiet.resources), keep, quiet, report);
  Json warnings = Json::array();
  for (const Diagnostic& warning : report.warnings) warnings.push_back(warning.to_json());
  preview.update({{"columns", std::move(columns)},
                  {"rows", std::min(rows, most_rows)},
                  {"hasMore", rows > most_rows},
                  {"warnings", std::move(warnings)}});
  return preview;
}

JobReport convert_dropped(const std::string& file, const Json& choices, const std::string& output,
                          const JobSettings& settings) {
  ConvertRequest request = request_for(file, choices);
  request.output = output;
  return convert_files(request, without_notes(settings));
}

void save_dropped_as_flow(const Workspace& workspace, const std::string& file, const Json& choices,
                          const std::string& name, const std::string& format, const JobSettings& settings) {
  const Factory& factory = workspace.factory;
  check_definition_name(name);
  ConvertRequest request = request_for(file, choices);
  request.output = name + (format == "parquet" ? ".parquet" : ".csv");
  const OutputFormat output = OutputFormat::of_file_name(request.output).value();
  SavedNames names{.data = workspace.connections.data(),
                   .flow = name,
                   .input = free_dataset_name(factory, name + "_input"),
                   .output = free_dataset_name(factory, name + "_output"),
                   .service = local_service_name(workspace),
                   .folder = name + "/"};
  const fs::path container = names.data / names.service / "files";
  for (int number = 2; fs::exists(fs::symlink_status(container / names.folder)); ++number)
    names.folder = fmt::format("{}_{}/", name, number);

  const JobSettings quiet = without_notes(settings);
  LinkFence::check(container / names.folder);
  std::vector<Source> sources = convert_sources(request, {}, quiet.resources);
  if (sources.size() > 1)
    throw Error("cannot-save-flow", "the archive holds files of several formats, and a source reads one");
  JobReport report;
  const TableSchema schema = whole_schema(sources[0], request, output.is_typed(), quiet, report);
  Staging staging;
  std::vector<Draft> definitions = stage_flow({sources[0], schema, output, request, quiet.resources}, names, staging);
  if (factory.find(ResourceKind::linked_service, names.service) == nullptr)
    definitions.insert(definitions.begin(),
                       {ResourceKind::linked_service, names.service, stand_in_service(names.service)});
  quiet.resources.cancellation->check();
  {
    // Whatever would refuse a definition does so before anything is left behind.
    const auto lock = lock_definitions(factory);
    for (const Draft& draft : definitions) new_definition_path(factory, draft.kind, draft.name);
  }
  staging.commit();
  for (const Draft& draft : definitions) create_document(workspace, draft.kind, draft.name, draft.properties);
}

}  // namespace millrace::designer
