#include "transforms/derive.h"
#include "transforms/joining.h"
#include "transforms/registry.h"
#include "transforms/row_number.h"
#include "transforms/sort.h"

namespace millrace {
namespace {

/// The sort conditions, as the right reads them. One that reads only the left is the same for all of a row's matches.
std::vector<SortValue> order_of_matches(Binding& binding, const JoinInputs& inputs,
                                        const std::vector<const script::Node*>& clauses) {
  const Scope scope = binding.scope(inputs.both());
  std::vector<SortValue> order;
  for (const script::Node* clause : clauses) {
    SortValue key = bind_sort_clause(*clause, scope);
    const std::vector<ColumnPath> paths = key.value.paths_read();
    if (paths.empty() || paths.back()[0] < inputs.left_width()) continue;
    if (paths.front()[0] < inputs.left_width())
      throw Error("unsupported", "a lookup's sort condition may read one input, not both").at(clause->span);
    key.value = key.value.moved([&](int position) { return position - inputs.left_width(); });
    order.push_back(key);
  }
  return order;
}

/// So that the match to pick is the first.
Stream arranged(Binding& binding, Stream right, std::vector<SortValue> order, bool picks_last) {
  const std::size_t width = right.columns.size();
  if (picks_last) {
    right = binding.then(right, row_number_step(static_cast<int>(width), 0, 1));
    right.columns.push_back({.name = "row", .type = arrow::int64(), .hidden = true});
    order.push_back({right.column(width), false, false});
    for (SortValue& key : order) key = {key.value, !key.descending, !key.nulls_first};
  }
  const SortKeys keys = sort_keys_at_hand(binding, right, order);
  return sorted_by(binding, right, keys);
}

void bind(Binding& binding) {
  const Arguments& arguments = binding.arguments;
  const std::string pickup = arguments.text("pickup");
  if (pickup != "any" && pickup != "first" && pickup != "last")
    throw Error("bad-option", "`pickup` is any, first or last").at(arguments.span("pickup"));
  JoinInputs inputs(binding, binding.inputs[0], binding.inputs[1]);
  std::vector<const script::Node*> sort_clauses;
  using enum JoinInputs::Promise;
  JoinInputs::Request request{
      .condition = inputs.bind_condition(inputs.written_condition(&sort_clauses)),
      .keeps_left = true,
      .first_match_only = arguments.given("multiple") ? !arguments.flag("multiple") : arguments.given("pickup"),
      .promise = arguments.flag("sortedInput") ? right_grouped : none};
  const std::vector<SortValue> order = order_of_matches(binding, inputs, sort_clauses);
  if (request.first_match_only && pickup != "any")
    request.arrange_right = [&](const Stream& right) { return arranged(binding, right, order, pickup == "last"); };
  const Stream joined = inputs.join(request);
  const Derived matched{{.name = std::string(matched_column), .hidden = true},
                        {joined.column(joined.columns.size() - 1)}};
  binding.output(with_columns(binding, joined, {matched}, 1));
}

}  // namespace

Transformation lookup_transformation() {
  using enum Option::Kind;
  const OptionList own{
      {"multiple", boolean, "A row for each match, rather than for one. By default, true unless `pickup` is given."},
      {"pickup", text,
       "The match to take: `first` or `last` by the `asc(...)` and `desc(...)` that follow, or `any`, which is the "
       "first in input order.",
       "any"},
      {"sortedInput", boolean, "Informatica: promises that the second input's rows with equal keys are together.",
       false}};
  return {
      .name = "lookup",
      .doc = "A left join that can keep one match for each row. `isMatch()` then tells whether it found one.",
      .example =
          "sales, prices lookup(sales@sku == prices@sku, multiple: false, pickup: 'first', desc(day, false)) ~> priced",
      .options = own + join_hints(),
      .bind = bind,
      .fewest_inputs = 2,
      .most_inputs = 2};
}

}  // namespace millrace
