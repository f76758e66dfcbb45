#include "transforms/transaction.h"

#include "functions/binder.h"
#include "transforms/derive.h"
#include "transforms/registry.h"
#include "transforms/row_number.h"

namespace millrace {
namespace {

/// Replaces the column at `position`, which says where commits are, with the number of commits so far.
class TransactionStep : public RowStep {
 public:
  TransactionStep(int position, bool commits_before) : position_(position), commits_before_(commits_before) {}

  bool counts_rows() const override { return true; }
  std::int64_t count(const Batch& batch) const override { return commits(batch).true_count(); }

  void apply(Batch batch, std::int64_t earlier, const BatchHandler& emit) const override {
    RawBuffer<std::int64_t> numbers;
    for (const std::optional<bool> commit : commits(batch)) {
      const int step = commit == true ? 1 : 0;
      numbers.push_back(earlier + (commits_before_ ? step : 0));
      earlier += step;
    }
    batch.columns[position_] = std::make_shared<arrow::Int64Array>(batch.rows, numbers.finish());
    emit(std::move(batch));
  }

  Demand demand(const Demand& wanted) const override {
    Demand demand{wanted.usage};
    demand.usage.parts[position_] = Usage::everything();
    return demand;
  }

  SortKeys order_after(const SortKeys& order) const override {
    return keys_while(order, [&](int column) { return column != position_; });
  }

  Json to_json() const override {
    return {{"step", "transaction"}, {"position", position_}, {"commits_before", commits_before_}};
  }

 private:
  const arrow::BooleanArray& commits(const Batch& batch) const {
    return static_cast<const arrow::BooleanArray&>(*batch.columns[position_]);
  }

  int position_;
  bool commits_before_;
};

/// The last `scratch` columns of the input served only for the condition.
Stream with_transactions(Binding& binding, const Stream& input, const Expression& commits, bool before,
                         std::size_t scratch) {
  const std::string name(transaction_column);
  const Stream marked = with_columns(binding, input, {{{.name = name, .hidden = true}, {commits}}}, scratch);
  const std::size_t position = find_column(marked.columns, name, true).value();
  Stream numbered = binding.then(marked, std::make_shared<TransactionStep>(static_cast<int>(position), before));
  numbered.columns[position].type = arrow::int64();
  return numbered;
}

void bind(Binding& binding) {
  const auto& arguments = binding.arguments.others();
  const bool before = arguments.size() == 1 && arguments[0]->is_call("commitBefore");
  if (arguments.size() != 1 || (!before && !arguments[0]->is_call("commitAfter")) ||
      arguments[0]->children.size() != 1) {
    throw Error("bad-argument", "`transaction` takes `commitBefore(condition)` or `commitAfter(condition)`");
  }
  const Stream& input = binding.inputs[0];
  const Expression commits = bind_expression_as(arguments[0]->children[0], binding.scope(input), arrow::boolean());
  binding.output(with_transactions(binding, input, commits, before, 0));
}

}  // namespace

Stream with_commit_interval(Binding& binding, const Stream& input) {
  const std::int64_t interval = binding.arguments.value("commitInterval");
  if (interval < 1)
    throw Error("bad-option", "`commitInterval` must be positive").at(binding.arguments.span("commitInterval"));
  Stream numbered = binding.then(input, row_number_step(static_cast<int>(input.columns.size()), 1, 1));
  numbered.columns.push_back({.name = "row", .type = arrow::int64(), .hidden = true});
  const Scope scope = binding.scope(numbered);
  Binder binder(scope);
  const Expression remainder = binder.apply("mod", {numbered.column(input.columns.size()), long_constant(interval)});
  return with_transactions(binding, numbered, binder.apply("equals", {remainder, long_constant(0)}), false, 1);
}

StepPtr load_transaction_step(const Json& json) {
  return std::make_shared<TransactionStep>(json.at("position"), json.at("commits_before"));
}

Transformation transaction_transformation() {
  return {.name = "transaction",
          .doc =
              "Informatica's Transaction Control, which Data Factory does not have. It ends a transaction before, or "
              "after, each row whose condition is true, in place of any earlier boundaries. Only a sort's `scope` "
              "reads them.",
          .example = "lines transaction(commitBefore(kind == 'header')) ~> orders",
          .bind = bind};
}

}  // namespace millrace
