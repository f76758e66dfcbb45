#include "jobs/convert/child_files.h"

#include <algorithm>
#include <set>

#include "engine/file_sink.h"
#include "jobs/convert/inputs.h"
#include "stores/folder.h"

namespace millrace {
namespace {

/// Where the name of a child table goes in that of its parent's file.
std::size_t extension_begin(const std::string& output) {
  const std::size_t name_begin = output.rfind('/') + 1;
  const auto format = OutputFormat::of_file_name(output);
  std::size_t dot = output.size();
  for (auto dots = format ? std::ranges::count(format->extension(), '.') : 0; dots > 0 && dot > name_begin; --dots) {
    dot = std::max(name_begin, output.rfind('.', dot - 1));
  }
  return dot;
}

bool starts_with_two_keys(const std::string& path, const ConvertRequest& writing, const Resources& resources) try {
  const ConvertRequest request{.inputs = {path}, .input_format = writing.output_format};
  const JobSettings settings{.resources = resources};
  JobReport report;
  const ScanWatcher watcher = watcher_for(settings, report);
  Source source = convert_sources(request, watcher, resources).at(0);
  const TableSchema schema = infer_schema(source, request, false, watcher, settings, report);
  const std::span columns = field_at(schema.row, schema.record).fields;
  const auto is_key = [](const Field& column) { return column.name.starts_with('_') && column.name.ends_with("_id"); };
  return columns.size() >= 2 && std::ranges::all_of(columns.first(2), is_key);
} catch (const Error&) {
  return false;
}

}  // namespace

std::string child_path(const std::string& output, const std::string& table) {
  const std::size_t dot = extension_begin(output);
  return fmt::format("{}.{}{}", output.substr(0, dot), escape_path_segment(table), output.substr(dot));
}

void refuse_stale_children(const std::vector<Table>& tables, const ConvertRequest& request,
                           const Resources& resources) {
  const std::string place = request.output.substr(0, request.output.rfind('/') + 1);
  const std::string parent = request.output.substr(place.size());
  const Folder folder(place.empty() ? "." : place);
  if (!folder.is_file(parent) && !folder.is_folder(parent)) return;
  const std::size_t dot = extension_begin(parent);
  const std::string extension = parent.substr(dot);
  std::set<std::string> stems;
  for (const std::string& name : folder.names("")) {
    if (name != parent && name.starts_with(parent.substr(0, dot) + ".") && name.ends_with(extension))
      stems.insert(name.substr(0, name.size() - extension.size()));
  }
  for (const Table& table : tables) stems.erase(parent.substr(0, dot) + "." + escape_path_segment(table.name));
  // `out.2021.lines.csv` belongs to `out.2021.csv`, which comes first.
  std::vector<std::string> others;
  for (const std::string& stem : stems) {
    if (std::ranges::any_of(others, [&](const std::string& other) { return stem.starts_with(other); })) continue;
    const std::string path = fmt::format("{}{}{}", place, stem, extension);
    if (starts_with_two_keys(path, request, resources)) {
      throw Error("stale-table", "this run writes no such child table, and its keys would point at the new rows")
          .in_file(path)
          .hint("delete or move it; with a pinned --schema, every run writes the same tables");
    }
    others.push_back(stem + ".");
  }
}

}  // namespace millrace
