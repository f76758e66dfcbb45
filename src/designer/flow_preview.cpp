#include "designer/flow_preview.h"

#include <algorithm>

#include "designer/column_statistics.h"
#include "designer/flow_session.h"
#include "designer/script_text.h"
#include "factory/json_access.h"
#include "types/concatenate.h"
#include "types/type_names.h"
#include "types/value_text.h"

namespace millrace::designer {
namespace {

constexpr std::int64_t shown_cells = 30'000;
constexpr std::int64_t fewest_shown_rows = 30;
constexpr std::int64_t most_shown_rows = 1000;
constexpr std::size_t longest_cell = 2000;
constexpr std::int64_t most_summarised_rows = 100'000;

/// A nested type has its outer form only, and its fields below it.
Json column_tree(const std::string& name, const arrow::DataType& type) {
  const arrow::DataType* inner = &type;
  std::string lists;
  for (; inner->id() == arrow::Type::LIST; inner = inner->field(0)->type().get()) lists += "[]";
  if (inner->id() != arrow::Type::STRUCT) return {{"name", name}, {"type", type_name(type)}};
  Json fields = Json::array();
  for (const auto& field : inner->fields()) fields.push_back(column_tree(field->name(), *field->type()));
  return {{"name", name}, {"type", "(…)" + lists}, {"fields", std::move(fields)}};
}

Json columns_to_json(const Columns& columns) {
  Json json = Json::array();
  for (const Column& column : columns) {
    if (column.hidden) continue;
    json.push_back(column_tree(column.name, *column.type));
    json.back()["origin"] = column.origin;
    json.back()["isDrifted"] = column.drifted;
  }
  return json;
}

std::string cell_text(std::string_view text) {
  if (text.size() <= longest_cell) return std::string(text);
  std::size_t end = longest_cell;
  while ((text[end] & 0xC0) == 0x80) --end;
  return std::string(text.substr(0, end)) + "…";
}

Json cells_of(const ArrayPtr& column) {
  const auto texts = std::static_pointer_cast<arrow::StringArray>(column_to_text(column));
  Json cells = Json::array();
  for (const std::optional<std::string_view> text : *texts) cells.push_back(text ? Json(cell_text(*text)) : Json());
  return cells;
}

/// `describe` of each column that is not hidden.
Json of_each_column(const HeldRows& rows, std::int64_t count, Json (*describe)(const ArrayPtr&)) {
  Json results = Json::array();
  if (count == 0) return results;
  const Batch batch = concatenate(rows.batches);
  for (std::size_t position = 0; position < rows.columns.size(); ++position) {
    if (!rows.columns[position].hidden) results.push_back(describe(batch.columns[position]->Slice(0, count)));
  }
  return results;
}

std::int64_t count_rows(const HeldRows& rows) {
  std::int64_t count = 0;
  for (const Batch& batch : rows.batches) count += batch.rows;
  return count;
}

std::string reference_to(const Column& column, const std::map<std::string, int>& uses_of_name) {
  if (column.drifted) return fmt::format("byName({})", string_literal(column.name));
  const bool is_ambiguous = uses_of_name.at(ascii_lower(column.name)) > 1;
  return (is_ambiguous ? std::string(column.home_stream()) + "@" : "") + script_name(column.name);
}

}  // namespace

Json preview_stream(const Workspace& workspace, const Json& request, const Resources& resources) {
  FlowSession session(workspace, request, resources);
  const Stream& stream = session.stream(text_property(request, "stream"));
  Json preview{{"stream", stream.name},
               {"columns", columns_to_json(stream.columns)},
               {"isSample", session.rests_on_sample()},
               {"lacksData", session.lacks_data()}};
  const std::int64_t most_rows =
      std::clamp(shown_cells / (std::ssize(stream.columns) + 1), fewest_shown_rows, most_shown_rows);
  HeldRows rows;
  try {
    rows = session.rows(stream, most_rows + 1);
  } catch (const Error& error) {
    resources.cancellation->check();
    preview["problem"] = workspace.connections.secrets().redact(error.diagnostic()).to_json();
  }
  const std::int64_t count = std::min(count_rows(rows), most_rows);
  preview["rows"] = count;
  preview["hasMore"] = count_rows(rows) > count;
  preview["cells"] = of_each_column(rows, count, cells_of);
  return preview;
}

Json stream_statistics(const Workspace& workspace, const Json& request, const Resources& resources) {
  FlowSession session(workspace, request, resources);
  const HeldRows rows = session.rows(session.stream(text_property(request, "stream")), most_summarised_rows);
  return {{"rows", count_rows(rows)},
          {"columns", columns_to_json(rows.columns)},
          {"statistics", of_each_column(rows, count_rows(rows), column_statistics)}};
}

Json input_columns(const Workspace& workspace, const Json& request, const Resources& resources) {
  FlowSession session(workspace, request, resources);
  const std::vector<Stream> inputs = session.inputs_of(text_property(request, "step"));
  std::map<std::string, int> uses_of_name;
  for (const Stream& input : inputs) {
    for (const Column& column : input.columns) ++uses_of_name[ascii_lower(column.name)];
  }
  Json json = Json::array();
  for (const Stream& input : inputs) {
    Json columns = Json::array();
    for (const Column& column : input.columns) {
      if (column.hidden) continue;
      columns.push_back({{"name", column.name},
                         {"type", column_tree(column.name, *column.type)["type"]},
                         {"reference", reference_to(column, uses_of_name)}});
    }
    json.push_back(std::move(columns));
  }
  return json;
}

}  // namespace millrace::designer
