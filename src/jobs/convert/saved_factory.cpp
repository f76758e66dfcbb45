#include "jobs/convert/saved_factory.h"

#include <arrow/io/interfaces.h>

#include "base/text.h"
#include "formats/excel/reader.h"
#include "jobs/convert/flow_script.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

Json reference_to(const std::string& name, std::string_view kind) {
  return {{"referenceName", name}, {"type", fmt::format("{}Reference", kind)}};
}

Json dataset(std::string_view type, const std::string& service, const std::string& folder,
             const DelimitedOptions& options, const std::string& compression) {
  Json properties{{"location", {{"type", "AzureBlobFSLocation"}, {"fileSystem", "files"}, {"folderPath", folder}}}};
  if (type == "DelimitedText") {
    properties.update({{"columnDelimiter", options.delimiter},
                       {"quoteChar", "\""},
                       {"escapeChar", "\""},
                       {"firstRowAsHeader", options.header}});
  }
  if (type == "Excel") properties["firstRowAsHeader"] = options.header;
  if (!options.encoding.empty()) properties["encodingName"] = options.encoding;
  if (!compression.empty())
    properties.update(type == "Json" ? Json{{"compression", {{"type", compression}}}}
                                     : Json{{"compressionCodec", compression}});
  return {
      {"type", type}, {"linkedServiceName", reference_to(service, "LinkedService")}, {"typeProperties", properties}};
}

std::string_view dataset_type(InputFormat::Kind kind) {
  using enum InputFormat::Kind;
  static const std::map<InputFormat::Kind, std::string_view> types{{delimited, "DelimitedText"},
                                                                   {xml, "Xml"},
                                                                   {json, "Json"},
                                                                   {parquet, "Parquet"},
                                                                   {excel, "Excel"},
                                                                   {avro, "Avro"},
                                                                   {orc, "Orc"}};
  return types.at(kind);
}

std::string_view dataset_type(OutputFormat::Kind kind) {
  using enum OutputFormat::Kind;
  return kind == delimited ? "DelimitedText" : kind == parquet ? "Parquet" : "Json";
}

void copy_file(const StoredFile& file, arrow::io::OutputStream& target) {
  const auto source = open_file(file);
  for (std::int64_t offset = 0; offset < file.size; offset += 1 << 22)
    check(target.Write(checked(source->ReadAt(offset, 1 << 22))));
  check(target.Close());
}

/// Returns each input's path in the container. A flow reads in path order, so the names are numbered.
std::vector<std::string> copy_inputs(const SourceFiles& files, const fs::path& container, const std::string& folder,
                                     Staging& staging) {
  std::vector<std::string> names;
  const std::size_t digits = std::to_string(files.size()).size();
  for (const SourceFile& file : files) {
    const StoredFile& stored = file.input.stored;
    if (!names.empty() && stored.path == files[names.size() - 1].input.stored.path) {
      names.push_back(names.back());
      continue;
    }
    names.push_back(
        fmt::format("{}/{:0{}}-{}", folder, names.size() + 1, digits, fs::path(stored.name).filename().string()));
    copy_file(stored, *staging.create(container / names.back()));
  }
  return names;
}

/// `--sheet` is a name if a sheet has it, and else a place.
void choose_sheet(Json& properties, const Source& source, const Resources& resources) {
  const SheetChoice& sheet = source.format.sheet;
  if (!sheet.range.empty()) properties["range"] = sheet.range;
  const SheetNames names = sheet_names_of(source.files[0].input, source.format, resources);
  if (sheet.name.empty() && source.files.size() > 1) return;
  if (sheet.name.empty() || sheet.index < 0 || names.all[names.chosen] == sheet.name) {
    properties["sheetName"] = names.all[names.chosen];
  } else {
    properties["sheetIndex"] = sheet.index;
  }
}

}  // namespace

Json stand_in_service(const std::string& account) {
  return {{"type", "AzureBlobFS"}, {"typeProperties", {{"url", fmt::format("https://{}.example.invalid", account)}}}};
}

std::vector<Draft> stage_flow(const SavedJob& job, const SavedNames& names, Staging& staging) {
  const auto& [source, schema, format, request, resources] = job;
  if (source.origin || source.format.kind == InputFormat::Kind::delta || format.kind > OutputFormat::Kind::parquet)
    throw Error("cannot-save-flow", "a saved flow reads files, and writes only delimited text, JSON and Parquet");
  if (!request.file_column.empty() &&
      std::ranges::any_of(source.files, [](const SourceFile& file) { return !file.input.entry.empty(); })) {
    throw Error("cannot-save-flow", "a data flow cannot name the files inside an archive, as --file-column does");
  }
  const std::string inputs = names.folder + "in";
  const FlowScript script =
      flow_script_of(source, copy_inputs(source.files, names.data / names.service / "files", inputs, staging), schema,
                     format, request);
  Json input = dataset(dataset_type(source.format.kind), names.service, inputs, source.format.delimited, "");
  if (source.format.kind == InputFormat::Kind::excel) choose_sheet(input["typeProperties"], source, resources);
  const Json output =
      dataset(dataset_type(format.kind), names.service, names.folder + "out", format.delimited, format.compression);
  Json flow;
  flow["sources"].push_back({{"name", "input"}, {"dataset", reference_to(names.input, "Dataset")}});
  flow["sinks"].push_back({{"name", "output"}, {"dataset", reference_to(names.output, "Dataset")}});
  for (const std::string& name : script.transformations) flow["transformations"].push_back({{"name", name}});
  flow["scriptLines"] = split_text(script.text, '\n');
  return {{ResourceKind::dataset, names.input, input},
          {ResourceKind::dataset, names.output, output},
          {ResourceKind::data_flow, names.flow, {{"type", "MappingDataFlow"}, {"typeProperties", flow}}}};
}

void stage_factory(const SavedJob& job, Staging& staging) {
  const fs::path folder = job.request.save_flow;
  if (fs::exists(folder) && (!fs::is_directory(folder) || !fs::is_empty(folder))) {
    throw Error("folder-in-use", "--save-flow needs a new or empty folder, so that it overwrites nothing")
        .in_file(folder);
  }
  const SavedNames names{.data = folder / "data"};
  std::vector<Draft> definitions = stage_flow(job, names, staging);
  definitions.insert(definitions.begin(),
                     {ResourceKind::linked_service, names.service, stand_in_service(names.service)});
  for (const Draft& draft : definitions) {
    check(staging.create(folder / folder_of(draft.kind) / (draft.name + ".json"))
              ->Write(Json{{"name", draft.name}, {"properties", draft.properties}}.dump(2) + "\n"));
  }
}

}  // namespace millrace
