#include "transforms/filter.h"

#include "functions/evaluator.h"
#include "transforms/project.h"
#include "transforms/registry.h"
#include "types/take.h"

namespace millrace {
namespace {

class FilterStep : public RowStep {
 public:
  FilterStep(std::vector<TypePtr> input_types, const Expression& condition, std::vector<int> unwanted)
      : input_types_(std::move(input_types)),
        condition_(condition),
        evaluator_({condition}),
        unwanted_(std::move(unwanted)) {}

  bool counts_rows() const override { return evaluator_.counts_rows(); }

  void apply(Batch batch, std::int64_t first_row, const BatchHandler& emit) const override {
    const ArrayPtr verdicts = evaluator_.evaluate(batch, first_row)[0];
    const auto& holds = static_cast<const arrow::BooleanArray&>(*verdicts);
    std::vector<std::int32_t> rows(batch.rows + 1);
    std::size_t kept = 0;
    for (std::int32_t row = 0; row < batch.rows; ++row) {
      rows[kept] = row;
      kept += static_cast<std::size_t>(holds.IsValid(row) && holds.Value(row));
    }
    for (const int position : unwanted_) batch.columns[position] = unread_column(batch.rows);
    emit(std::cmp_equal(kept, batch.rows) ? std::move(batch) : take(batch, Rows(rows).first(kept)));
  }

  Demand demand(const Demand& wanted) const override {
    Demand demand;
    add_usage(condition_, demand.usage);
    if (!wanted.unrolled.empty() && condition_.is_deterministic() &&
        !demand.usage.touches(up_to_first_list(input_types_, wanted.unrolled))) {
      demand.unrolled = wanted.unrolled;
    }
    demand.usage.add({}, wanted.usage);
    return demand;
  }

  StepPtr narrowed(const Usage& wanted) const override {
    std::vector<int> unwanted;
    for (int position = 0; position < std::ssize(input_types_); ++position) {
      if (wanted.part(position) == nullptr) unwanted.push_back(position);
    }
    return std::make_shared<FilterStep>(input_types_, condition_, std::move(unwanted));
  }

  SortKeys order_after(const SortKeys& order) const override { return order; }

  Json to_json() const override {
    return {{"step", "filter"},
            {"input_types", types_to_json(input_types_)},
            {"condition", condition_.to_json()},
            {"unwanted", unwanted_}};
  }

 private:
  std::vector<TypePtr> input_types_;
  Expression condition_;
  Evaluator evaluator_;
  std::vector<int> unwanted_;
};

void bind(Binding& binding) {
  const Stream& input = binding.inputs[0];
  if (binding.arguments.others().size() != 1) throw Error("bad-argument", "`filter` takes one condition");
  const Expression condition =
      bind_expression_as(*binding.arguments.others()[0], binding.scope(input), arrow::boolean());
  binding.output(binding.then(input, filter_step(input.types(), condition)));
}

}  // namespace

StepPtr filter_step(std::vector<TypePtr> input_types, const Expression& condition) {
  return std::make_shared<FilterStep>(std::move(input_types), condition, std::vector<int>());
}

StepPtr load_filter_step(const Json& json) {
  return std::make_shared<FilterStep>(types_from_json(json.at("input_types")),
                                      Expression::from_json(json.at("condition")),
                                      json.at("unwanted").get<std::vector<int>>());
}

Transformation filter_transformation() {
  return {.name = "filter",
          .doc = "Keeps the rows whose condition is true. A null condition drops the row.",
          .example = "orders filter(amount > 0) ~> paid",
          .bind = bind};
}

}  // namespace millrace
