#include <arrow/io/interfaces.h>

#include <algorithm>

#include "engine/file_sink.h"
#include "functions/binding.h"
#include "jobs/convert/child_files.h"
#include "jobs/convert/databases.h"
#include "jobs/convert/delta_tables.h"
#include "jobs/convert/inputs.h"
#include "jobs/convert/saved_factory.h"
#include "jobs/convert/sorting.h"
#include "jobs/convert/tables.h"
#include "script/parser.h"
#include "stores/folder.h"
#include "transforms/project.h"
#include "transforms/union.h"

namespace millrace {
namespace {

OutputFormat output_format(const ConvertRequest& request) {
  const bool is_named = !request.output_format.empty();
  auto format = OutputFormat::of_file_name(is_named                ? "output." + request.output_format
                                           : request.output == "-" ? "output.csv"
                                                                   : request.output);
  if (!format) {
    throw Error("bad-call", "`{}` names no format", is_named ? request.output_format : request.output)
        .hint("end the output in .csv, .tsv, .json, .jsonl, .parquet, .xlsx, .avro, .orc or .delta, or pass --to");
  }
  format->delimited.encoding = request.output_encoding;
  format->delimited.byte_order_mark = request.byte_order_mark;
  format->sheet_name = request.sheet;
  if (!request.compression.empty()) format->compression = request.compression;
  format->check();
  return *format;
}

Field& leaf_named(TableSchema& schema, const Places& places, const std::string& name, std::string_view flag) {
  const ColumnPath& path = places.named(name, flag).path;
  Field* field = path.size() > 1 && schema.record.empty() ? nullptr : &field_at(schema.row, path);
  if (field != nullptr && field->text_field() != nullptr) field = field->fields.data();
  if (field == nullptr || !field->is_leaf())
    throw Error("bad-call", "{} needs a plain column, and `{}` is not one", flag, name);
  field->json_literal = false;
  return *field;
}

void apply_column_flags(TableSchema& schema, const ConvertRequest& request) {
  const Places places(schema);
  for (const std::string& argument : request.types) {
    const auto [name, type_text] = column_and_value(argument, "--type");
    const script::Node type = script::parse_type({"--type " + name, type_text});
    Field& field = leaf_named(schema, places, name, "--type");
    field.type = bind_type(type);
    field.check = Field::Check::converts;
    if (!type.children.empty() && type.children.back().kind == script::Kind::string)
      field.patterns = {type.children.back().text};
  }
  for (const std::string& argument : request.splits) {
    leaf_named(schema, places, column_and_value(argument, "--split").first, "--split").type = arrow::utf8();
  }
}

Table join_by_name(Graph& graph, std::vector<Table> tables) {
  if (tables.size() == 1) return std::move(tables[0]);
  std::vector<UnionInput> inputs;
  for (Table& table : tables) {
    table.project(graph);
    UnionInput& input = inputs.emplace_back(UnionInput{table.node});
    for (const Table::Column& column : table.columns) input.columns.push_back({column.name, column.value.type()});
  }
  const UnionInput joined = add_union(graph, "inputs", inputs, UnionBy::exact_name);
  Table table{.node = joined.node};
  for (const Column& column : joined.columns) {
    table.columns.push_back({column.name, Expression::column(static_cast<int>(table.types.size()), column.type)});
    table.types.push_back(column.type);
  }
  return table;
}

void partition(Table& table, Sink& sink, const ConvertRequest& request) {
  for (const std::string& key : request.partition_by) {
    const auto column = table.columns.begin() + static_cast<std::ptrdiff_t>(table.position_of(key, "--partition-by"));
    std::rotate(column, column + 1, table.columns.end());
  }
  sink.keys = request.partition_by;
  sink.split = Sink::Split::key_folders;
  sink.folder = request.output;
  sink.file_names = {"part-00000" + sink.format.extension()};
  // The output is replaced, so an earlier run's partitions must not be taken for this one's.
  const Folder output(request.output);
  for (const std::string& folder : output.names("")) {
    if (!folder.starts_with(escape_path_segment(sink.keys[0]) + "=") || !output.is_folder(folder)) continue;
    for (const auto& [file, path] : output.all_files(folder, true)) {
      const std::string name = std::filesystem::path(path).filename();
      if (name.starts_with("part-00000.") || name.starts_with('.')) continue;
      throw Error("folder-in-use", "replacing the earlier partitions would delete this file, which is not one of them")
          .in_file(file.name)
          .hint("move it, or write to another folder");
    }
    sink.cleared_folders.push_back(output.resolve(folder));
  }
}

void add_sink(Graph& graph, Table table, const OutputFormat& format, const ConvertRequest& request) {
  const std::string path = table.name.empty() ? request.output : child_path(request.output, table.name);
  Sink sink{.name = path, .format = format, .file_names = {path}};
  if (table.name.empty() && !request.partition_by.empty()) partition(table, sink, request);
  if (table.columns.size() <= sink.keys.size()) throw Error("no-columns", "no column is left to write");
  for (const Table::Column& column : std::span(table.columns).first(table.columns.size() - sink.keys.size())) {
    const bool is_literal = column.json_literal && column.value.type()->id() == arrow::Type::STRING;
    sink.columns.push_back({.name = column.name, .type = column.value.type(), .json_literal = is_literal});
  }
  table.project(graph);
  graph.add(table.node, std::move(sink));
}

}  // namespace

std::pair<std::string, std::string> column_and_value(const std::string& argument, std::string_view flag) {
  const std::size_t equals = argument.find('=');
  if (equals == std::string::npos || equals + 1 == argument.size()) {
    throw Error("bad-call", "{} takes COLUMN=VALUE, not `{}`", flag, argument);
  }
  return {argument.substr(0, equals), argument.substr(equals + 1)};
}

JobReport convert_files(const ConvertRequest& request, const JobSettings& settings) {
  JobReport report;
  const ScanWatcher watcher = watcher_for(settings, report);
  const std::optional<DatabaseOutput> database = DatabaseOutput::of(request, settings.resources);
  const bool to_delta = !database && writes_delta(request);
  const OutputFormat format = database || to_delta ? OutputFormat() : output_format(request);
  if (request.output == "-" && (request.tables || !request.partition_by.empty())) {
    throw Error("bad-call", "--tables and --partition-by write several files, so they need a path with -o");
  }
  std::vector<Source> sources = convert_sources(request, watcher, settings.resources);
  if (sources.size() > 1 &&
      (request.tables || !request.schema.empty() || !request.save_schema.empty() || !request.save_flow.empty())) {
    throw Error("bad-call", "--tables, --schema, --save-schema and --save-flow need inputs of one format");
  }

  const bool reads_database = sources[0].origin != nullptr;
  const bool typed = database   ? database->needs_types()
                     : to_delta ? delta_needs_types(request, sources)
                                : format.is_typed();
  const bool pinned = !request.schema.empty();
  Staging staging;
  Graph graph;
  std::vector<Table> records;
  std::vector<Table> children;
  for (Source& source : sources) {
    TableSchema schema =
        pinned ? load_pinned_schema(request.schema, source, watcher, settings.resources)
               : infer_schema(source, request, typed || !request.save_schema.empty(), watcher, settings, report);
    apply_column_flags(schema, request);
    if (!request.save_schema.empty())
      check(staging.create(request.save_schema)->Write(pin_schema(schema, source.format.kind)));
    if (!source.format.is_typed()) settle_leaves(schema.row, typed, pinned);
    // Text output has just lost its types, those that the flags gave too.
    apply_column_flags(schema, request);
    if (!request.save_flow.empty()) stage_factory({source, schema, format, request, settings.resources}, staging);
    children = add_tables(graph, std::move(source), schema, Places(schema), request);
    records.push_back(std::move(children.front()));
    children.erase(children.begin());
  }
  Table table = join_by_name(graph, std::move(records));
  if (!request.sort.empty() || request.distinct) add_sort(graph, table, request, settings, report);
  children.insert(children.begin(), std::move(table));
  if (database) {
    database->add_sinks(graph, std::move(children), reads_database);
  } else {
    if (request.tables) refuse_stale_children(children, request, settings.resources);
    for (Table& each : children) {
      to_delta && &each == children.data() ? add_delta_sink(graph, std::move(each), request)
                                           : add_sink(graph, std::move(each), format, request);
    }
  }
  run_and_publish(graph.to_plan(settings.resources), staging, {}, settings, report);
  if (!request.save_flow.empty()) {
    settings.on_note(
        fmt::format("`millrace run {0} convert` writes the same into {0}/data/lake/files/out", request.save_flow));
  }
  return report;
}

}  // namespace millrace
