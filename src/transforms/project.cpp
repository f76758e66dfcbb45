#include "transforms/project.h"

#include "functions/evaluator.h"
#include "types/take.h"
#include "types/type_names.h"

namespace millrace {
namespace {

std::vector<Expression> values_of(const std::vector<Projected>& outputs) {
  std::vector<Expression> values;
  for (const Projected& output : outputs) {
    if (output.value) values.push_back(*output.value);
  }
  return values;
}

std::optional<ColumnPath> passed_path(const Projected& output) {
  return output.value && !output.converted_to ? output.value->as_path() : std::nullopt;
}

class ProjectStep : public RowStep {
 public:
  ProjectStep(std::vector<TypePtr> input_types, std::vector<Projected> outputs)
      : input_types_(std::move(input_types)), outputs_(std::move(outputs)), evaluator_(values_of(outputs_)) {}

  bool counts_rows() const override { return evaluator_.counts_rows(); }

  void apply(Batch batch, std::int64_t first_row, const BatchHandler& emit) const override {
    std::vector<ArrayPtr> values = evaluator_.evaluate(batch, first_row);
    batch.columns.clear();
    for (auto value = values.begin(); const Projected& output : outputs_) {
      ArrayPtr column = output.value ? std::move(*value++) : unread_column(batch.rows);
      if (output.value && output.converted_to) column = convert_column(column, output.converted_to, output.patterns);
      batch.columns.push_back(std::move(column));
    }
    emit(std::move(batch));
  }

  Demand demand(const Demand& wanted) const override {
    Demand demand;
    const int unrolled = wanted.unrolled.empty() ? -1 : wanted.unrolled.front();
    bool is_deterministic = true;
    for (int position = 0; position < std::ssize(outputs_); ++position) {
      if (position != unrolled) is_deterministic &= add_demand(position, wanted.usage, demand.usage);
    }
    if (unrolled < 0) return demand;
    if (auto path = passed_path(outputs_[unrolled]); path && is_deterministic) {
      const bool passes_a_list = up_to_first_list(input_types_, *path).size() < path->size();
      path->insert(path->end(), wanted.unrolled.begin() + 1, wanted.unrolled.end());
      if (!passes_a_list && !demand.usage.touches(up_to_first_list(input_types_, *path))) demand.unrolled = *path;
    }
    add_demand(unrolled, wanted.usage, demand.usage);
    return demand;
  }

  SortKeys order_after(const SortKeys& order) const override {
    SortKeys kept;
    for (SortKey key : order) {
      const auto output = std::ranges::find(outputs_, ColumnPath{key.column}, passed_path);
      if (output == outputs_.end()) break;
      key.column = static_cast<int>(output - outputs_.begin());
      kept.push_back(key);
    }
    return kept;
  }

  StepPtr narrowed(const Usage& wanted) const override {
    std::vector<Projected> outputs = outputs_;
    for (int position = 0; position < std::ssize(outputs); ++position) {
      if (wanted.part(position) == nullptr) outputs[position] = {};
    }
    return project_step(input_types_, std::move(outputs));
  }

  Json to_json() const override {
    Json outputs = Json::array();
    for (const Projected& output : outputs_) {
      Json& json = outputs.emplace_back(Json::object());
      if (output.value) json["value"] = output.value->to_json();
      if (output.converted_to)
        json.update({{"converted_to", type_to_json(*output.converted_to)}, {"patterns", output.patterns}});
    }
    return {{"step", "project"}, {"input_types", types_to_json(input_types_)}, {"outputs", outputs}};
  }

 private:
  /// Returns whether the output is the same whenever its row is.
  bool add_demand(int position, const Usage& wanted, Usage& usage) const {
    const Usage* part = wanted.part(position);
    const Projected& output = outputs_[position];
    if (part == nullptr || !output.value) return true;
    const auto path = passed_path(output);
    path ? usage.add(*path, *part) : add_usage(*output.value, usage);
    return output.value->is_deterministic();
  }

  std::vector<TypePtr> input_types_;
  std::vector<Projected> outputs_;
  Evaluator evaluator_;
};

}  // namespace

StepPtr project_step(std::vector<TypePtr> input_types, std::vector<Projected> outputs) {
  return std::make_shared<ProjectStep>(std::move(input_types), std::move(outputs));
}

StepPtr load_project_step(const Json& json) {
  std::vector<Projected> outputs;
  for (const Json& entry : json.at("outputs")) {
    Projected& output = outputs.emplace_back(Projected{.patterns = entry.value("patterns", TextPatterns())});
    if (entry.contains("value")) output.value = Expression::from_json(entry["value"]);
    if (entry.contains("converted_to")) output.converted_to = type_from_json(entry["converted_to"]);
  }
  return project_step(types_from_json(json.at("input_types")), std::move(outputs));
}

void add_usage(const Expression& expression, Usage& usage) {
  for (const ColumnPath& path : expression.paths_read()) usage.add(path, Usage::everything());
}

std::vector<TypePtr> wanted_types(std::vector<TypePtr> types, const Usage& wanted, int first) {
  for (TypePtr& type : types) {
    if (wanted.part(first++) == nullptr) type = arrow::null();
  }
  return types;
}

Json types_to_json(const std::vector<TypePtr>& types) {
  Json json = Json::array();
  for (const TypePtr& type : types) json.push_back(type_to_json(*type));
  return json;
}

std::vector<TypePtr> types_from_json(const Json& json) {
  std::vector<TypePtr> types;
  for (const Json& type : json) types.push_back(type_from_json(type));
  return types;
}

}  // namespace millrace
