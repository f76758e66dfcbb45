#include "transforms/spread.h"

#include "base/diagnostic.h"
#include "functions/expression_node.h"
#include "types/key_table.h"

namespace millrace {
namespace {

/// A few rows may spread to very many columns.
constexpr std::int64_t most_cells = 1 << 17;

class SpreadStep : public RowStep {
 public:
  explicit SpreadStep(Spread spread)
      : spread_(std::move(spread)),
        numbers_(values_.add(HashedKeys(Keys(items_of(*compact_lists(spread_.values.node().value)))))) {}

  void apply(Batch batch, std::int64_t /*first_row*/, const BatchHandler& emit) const override {
    const ArrayPtr lists = compact_lists(batch.columns[spread_.keys]);
    const ArrayPtr items = items_of(*lists);
    const Reader<ItemRange> ranges(*lists);
    const std::vector<std::int32_t> value_of_item = values_.find(HashedKeys(Keys(field_of(*items, 0))));
    if (spread_.has_all_values && std::ranges::count(value_of_item, KeyTable::absent) > 0) {
      throw Error("changed-input", "`{}` has met a value that was not there when it chose its columns", spread_.name)
          .hint("list the values in `pivotBy`");
    }
    const std::int64_t most_rows = 1 + (most_cells / (1 + std::ssize(numbers_)));
    for (std::int64_t first = 0; first < batch.rows; first += most_rows) {
      Batch output{.rows = std::min(most_rows, batch.rows - first)};
      std::vector<std::int32_t> cells(values_.size() * output.rows, -1);
      for (std::int64_t row = 0; row < output.rows; ++row) {
        for (auto [item, end] = ranges.at(first + row); item < end; ++item) {
          if (value_of_item[item] != KeyTable::absent) cells[(value_of_item[item] * output.rows) + row] = item;
        }
      }
      for (int key = 0; key < spread_.keys; ++key)
        output.columns.push_back(batch.columns[key]->Slice(first, output.rows));
      for (const std::int32_t value : numbers_) {
        for (int result = 1; result < items->num_fields(); ++result)
          output.columns.push_back(
              take(field_of(*items, result), Rows(cells).subspan(value * output.rows, output.rows)));
      }
      emit(std::move(output));
    }
  }

  Demand demand(const Demand& /*wanted*/) const override { return {Usage::everything()}; }
  SortKeys order_after(const SortKeys& order) const override { return order; }

  Json to_json() const override {
    return {{"step", "spread"},
            {"name", spread_.name},
            {"keys", spread_.keys},
            {"values", spread_.values.to_json()},
            {"has_all_values", spread_.has_all_values}};
  }

 private:
  Spread spread_;
  KeyTable values_;
  std::vector<std::int32_t> numbers_;
};

}  // namespace

StepPtr spread_step(Spread spread) { return std::make_shared<SpreadStep>(std::move(spread)); }

StepPtr load_spread_step(const Json& json) {
  return spread_step(
      {json.at("name"), json.at("keys"), Expression::from_json(json.at("values")), json.at("has_all_values")});
}

}  // namespace millrace
