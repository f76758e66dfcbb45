#include "transforms/union.h"

#include <arrow/array/util.h>

#include <algorithm>

#include "base/text.h"
#include "engine/row_store.h"
#include "transforms/derive.h"
#include "transforms/registry.h"
#include "types/common_type.h"

namespace millrace {
namespace {

class UnionStep : public BlockingStep {
 public:
  explicit UnionStep(std::size_t inputs) : inputs_(inputs) {}

  std::unique_ptr<Gathering> start(const Resources& resources) const override {
    return start_waiting(inputs_, resources);
  }
  Usage usage(std::size_t /*port*/, const Usage& wanted) const override { return wanted; }
  bool only_concatenates() const override { return true; }
  Json to_json() const override { return {{"step", "union"}, {"inputs", inputs_}}; }

 private:
  std::size_t inputs_;
};

/// For each column of `input`, where it goes among `columns`, which gain those that are new.
std::vector<std::size_t> align(const Columns& input, Columns& columns, UnionBy by) {
  std::vector<std::size_t> places;
  std::vector<bool> is_filled(columns.size() + input.size());
  for (const Column& column : input) {
    const auto first_free = [&](const auto& fits) {
      std::size_t place = 0;
      while (place < columns.size() &&
             (is_filled[place] || columns[place].hidden != column.hidden || !fits(columns[place])))
        ++place;
      return place;
    };
    const bool by_position = by == UnionBy::position && !column.hidden;
    std::size_t place = first_free([&](const Column& other) { return by_position || other.name == column.name; });
    if (place == columns.size() && by == UnionBy::name) {
      place = first_free([&](const Column& other) {
        return equal_ignoring_case(other.name, column.name) &&
               std::ranges::count(input, other.name, &Column::name) == 0;
      });
    }
    if (place == columns.size()) columns.push_back(column);
    columns[place].type = type_that_holds(columns[place].type, column.type);
    columns[place].drifted = columns[place].drifted && column.drifted;
    is_filled[place] = true;
    places.push_back(place);
  }
  return places;
}

void bind(Binding& binding) {
  binding.expect_only_options();
  Stream result;
  std::vector<UnionInput> inputs;
  for (const Stream& input : binding.inputs) {
    inputs.push_back({input.node, input.columns});
    result.may_drift.insert(input.may_drift.begin(), input.may_drift.end());
  }
  const UnionBy by = binding.arguments.flag("byName") ? UnionBy::name : UnionBy::position;
  auto [node, columns] = add_union(binding.flow.graph, binding.name(), inputs, by);
  result.node = node;
  result.columns = std::move(columns);
  for (Column& column : result.columns) column.home = column.streams.size();
  binding.output(std::move(result));
}

}  // namespace

UnionInput add_union(Graph& graph, const std::string& name, const std::vector<UnionInput>& inputs, UnionBy by) {
  Columns columns;
  std::vector<std::vector<std::size_t>> places;
  for (const UnionInput& input : inputs) places.push_back(align(input.columns, columns, by));
  std::vector<NodeId> aligned;
  for (const UnionInput& input : inputs) {
    std::vector<Projected> outputs;
    for (const Column& column : columns)
      outputs.push_back({Expression::constant(checked(arrow::MakeArrayOfNull(column.type, 1)))});
    std::vector<TypePtr> types;
    for (const Column& column : input.columns) {
      const std::size_t place = places[aligned.size()][types.size()];
      const TypePtr& type = columns[place].type;
      outputs[place] = {Expression::column(static_cast<int>(types.size()), column.type),
                        type->Equals(column.type) ? nullptr : type};
      types.push_back(column.type);
    }
    aligned.push_back(graph.add(name, {input.node}, project_step(std::move(types), std::move(outputs))));
  }
  return {graph.add(name, aligned, std::make_shared<UnionStep>(inputs.size())), columns};
}

StepPtr load_union_step(const Json& json) { return std::make_shared<UnionStep>(json.at("inputs").get<std::size_t>()); }

Transformation union_transformation() {
  return {.name = "union",
          .doc =
              "Gives all rows of each input, one input after another. Types that differ widen, to string at worst, "
              "and a column that an input lacks is null.",
          .example = "january, february union(byName: true) ~> both",
          .options = {{"byName", Option::Kind::boolean, "Aligns columns by name rather than by position.", false}},
          .bind = bind,

          .most_inputs = std::numeric_limits<std::size_t>::max()};
}

}  // namespace millrace
