#include "cli/factory_commands.h"

#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include "base/text.h"
#include "jobs/flow_job.h"
#include "types/json_text.h"
#include "types/type_names.h"

namespace millrace {
namespace {

struct OpenFactory {
  explicit OpenFactory(const FactoryRequest& request)
      : factory(request.factory), connections(factory, request.data, request.connections), given(request.parameters) {}

  FactoryContext context() { return {factory, connections, given}; }

  Factory factory;
  Connections connections;
  GivenParameters given;
};

/// In terminal cells.
std::size_t display_width(const std::string& text) {
  const icu::UnicodeString characters = icu::UnicodeString::fromUTF8(text);
  std::size_t width = 0;
  for (int at = 0; at < characters.length(); at = characters.moveIndex32(at, 1)) {
    const int kind = u_getIntPropertyValue(characters.char32At(at), UCHAR_EAST_ASIAN_WIDTH);
    width += kind == U_EA_WIDE || kind == U_EA_FULLWIDTH ? 2 : 1;
  }
  return width;
}

/// Each column's values as text, or `null`.
std::vector<std::vector<std::string>> cells_of(const Preview& preview, ArrayPtr (*to_text)(const ArrayPtr&)) {
  std::vector<std::vector<std::string>> cells(preview.columns.size());
  for (const Batch& batch : preview.batches) {
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const auto texts = std::static_pointer_cast<arrow::StringArray>(to_text(batch.columns[column]));
      for (const auto text : *texts) cells[column].emplace_back(text.value_or("null"));
    }
  }
  return cells;
}

std::string table_text(const Preview& preview) {
  auto cells = cells_of(preview, [](const ArrayPtr& column) { return column_to_text(column); });
  std::vector<std::string> lines;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    std::vector<std::string>& column = cells[index];
    column.insert(column.begin(), {preview.columns[index].name, type_name(*preview.columns[index].type), ""});
    std::size_t width = 0;
    for (std::string& cell : column) {
      cell = printable(&cell == column.data() ? cell : abbreviated(cell));
      width = std::max(width, display_width(cell));
    }
    column[2].assign(width, '-');
    lines.resize(column.size());
    for (std::size_t row = 0; row < column.size(); ++row) {
      lines[row] +=
          column[row] + std::string(index + 1 == cells.size() ? 0 : width - display_width(column[row]) + 2, ' ');
    }
  }
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

/// Put together as text, so that a decimal keeps all its digits.
std::string table_json(const Preview& preview) {
  Json columns = Json::array();
  for (const Column& column : preview.columns) {
    columns.push_back({{"name", column.name}, {"type", type_name(*column.type)}, {"drifted", column.drifted}});
  }
  const auto cells = cells_of(preview, column_to_json);
  std::vector<std::string> rows(cells.empty() ? 0 : cells[0].size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::vector<std::string> members;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      members.push_back(Json(preview.columns[column].name).dump() + ":" + cells[column][row]);
    }
    rows[row] = fmt::format("{{{}}}", fmt::join(members, ","));
  }
  return fmt::format(R"({{"columns":{},"rows":[{}],"has_more":{}}})"
                     "\n",
                     columns.dump(), fmt::join(rows, ","), preview.has_more);
}

}  // namespace

void run_command(const FactoryRequest& request, const JobSettings& settings, Console& console) {
  console.report(run_flows(OpenFactory(request).context(), request.name, settings));
}

void preview_command(const FactoryRequest& request, const JobSettings& settings, Console& console) {
  const Preview preview =
      preview_flow(OpenFactory(request).context(), request.name, request.step, request.rows, settings);
  console.result(console.json ? table_json(preview) : table_text(preview));
  if (preview.has_more) console.message(fmt::format("these are the first {} rows; --rows shows more\n", request.rows));
  console.json = false;
  console.report({preview.report});
}

}  // namespace millrace
