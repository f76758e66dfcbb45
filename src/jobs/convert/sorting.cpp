#include "jobs/convert/sorting.h"

#include <algorithm>

#include "functions/binder.h"
#include "jobs/convert/key_evidence.h"
#include "transforms/project.h"
#include "transforms/sort.h"
#include "types/row_bytes.h"
#include "types/type_names.h"

namespace millrace {
namespace {

class KeySurvey : public TableWriter {
 public:
  explicit KeySurvey(std::vector<KeyEvidence>& total) : total_(total) {}

  std::unique_ptr<Prepared> prepare(const Batch& batch) const override {
    auto seen = std::make_unique<Seen>();
    for (const ArrayPtr& column : batch.columns)
      seen->keys.emplace_back().observe(static_cast<const arrow::StringArray&>(*column));
    return seen;
  }
  FollowUp append(std::unique_ptr<Prepared> prepared) override {
    for (std::size_t key = 0; key < total_.size(); ++key) total_[key].merge(static_cast<Seen&>(*prepared).keys[key]);
    return {};
  }
  void finish() override {}

 private:
  struct Seen : Prepared {
    std::vector<KeyEvidence> keys;
  };

  std::vector<KeyEvidence>& total_;
};

std::vector<KeyEvidence> survey(Graph graph, Table keys, const JobSettings& settings, JobReport& report) {
  std::vector<KeyEvidence> evidence(keys.columns.size());
  if (evidence.empty()) return evidence;
  keys.project(graph);
  graph.add(keys.node, Sink());
  Plan plan = graph.to_plan(settings.resources);
  if (settings.skip_bad_files) drop_bad_files(plan, watcher_for(settings, report), settings.resources);
  run_plan(plan,
           {.open_sink = [&](const Sink& /*sink*/) { return std::make_unique<KeySurvey>(evidence); },
            .on_progress = [&](double done) { return settings.on_progress("surveying", done), true; }},
           settings.resources);
  return evidence;
}

Projected key_of(const Table::Column& column, const KeyEvidence& evidence) {
  const KeyEvidence::Reading reading = evidence.reading(column.name);
  if (reading.type->id() == arrow::Type::STRING) return {column.value};
  if (!reading.comma) return {column.value, reading.type};
  const FlowContext context;
  const Columns none;
  const Scope scope{context, none};
  return {Binder(scope).apply("replace", {column.value, text_constant(","), text_constant(*reading.comma)}),
          reading.type};
}

bool is_declared(const ConvertRequest& request, const std::string& column) {
  return std::ranges::any_of(request.types,
                             [&](const std::string& type) { return column_and_value(type, "--type").first == column; });
}

}  // namespace

void add_sort(Graph& graph, Table& table, const ConvertRequest& request, const JobSettings& settings,
              JobReport& report) {
  const std::vector<ListedKey> listed = request.sort.empty() ? std::vector<ListedKey>() : parse_sort_list(request.sort);
  const auto is_surveyed = [&](const Table::Column& column) {
    return column.value.type()->id() == arrow::Type::STRING && !is_declared(request, column.name);
  };
  Table texts{.node = table.node, .types = table.types};
  for (const ListedKey& key : listed) {
    if (const Table::Column& column = table.columns[table.position_of(key.column, "--sort")]; is_surveyed(column))
      texts.columns.push_back(column);
  }
  const std::vector<KeyEvidence> evidence = survey(graph, texts, settings, report);

  SortOrder order{.distinct = request.distinct};
  std::vector<Projected> outputs;
  for (const Table::Column& column : table.columns) {
    outputs.push_back({column.value});
    order.types.push_back(column.value.type());
  }
  auto seen = evidence.begin();
  for (const ListedKey& key : listed) {
    const Table::Column& column = table.columns[table.position_of(key.column, "--sort")];
    order.keys.push_back({static_cast<int>(outputs.size()), key.descending, key.descending});
    outputs.push_back(is_surveyed(column) ? key_of(column, *seen++) : Projected{column.value});
  }
  for (int column = 0; request.distinct && column < std::ssize(order.types); ++column) order.keys.push_back({column});
  for (const SortKey& key : order.keys) {
    const TypePtr& type = outputs[key.column].value->type();
    if (!row_bytes::can_be_key(*type))
      throw Error("wrong-type", "{} has no order", type_name(*type)).hint("leave it out with --drop");
  }
  table.node = graph.add("--sort", {table.node}, project_step(table.types, std::move(outputs)));
  table.types = order.types;
  table.node = graph.add("--sort", {table.node}, sort_step(std::move(order)));
  for (int position = 0; Table::Column& column : table.columns)
    column.value = Expression::column(position++, column.value.type());
}

}  // namespace millrace
