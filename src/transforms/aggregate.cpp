#include "base/text.h"
#include "transforms/grouping.h"
#include "transforms/registry.h"

namespace millrace {
namespace {

void bind(Binding& binding) {
  const std::vector<Derived> keys = bind_keys(binding, "groupBy");
  Reductions reductions(binding.inputs[0].columns.size(), false);
  std::vector<Derived> results;
  for (const Derived& result : bind_results(binding, binding.arguments.others(), reductions)) {
    // Two columns of one name that a pattern has matched both stay.
    const auto is_same = [&](const Derived& other) {
      return result.position && other.position ? result.position == other.position
                                               : equal_ignoring_case(other.column.name, result.column.name);
    };
    if (result.position && std::ranges::any_of(keys, is_same)) continue;
    const auto earlier = std::ranges::find_if(results, is_same);
    (earlier == results.end() ? results.emplace_back() : *earlier) = result;
  }
  binding.output(
      aggregated(binding, binding.inputs[0], keys, results, reductions, binding.arguments.flag("sortedInput")));
}

}  // namespace

Transformation aggregate_transformation() {
  return {.name = "aggregate",
          .doc =
              "Gives a row for each group, in the order of their first rows: the keys, then the values. Null keys "
              "form a group. With no keys there is one row, even for no input. A pattern skips the keys.",
          .example = "sales aggregate(groupBy(shop, year = year(day)), total = sum(qty)) ~> totals",
          .options = {{"groupBy", Option::Kind::clause, "The keys: columns, `name = value` or patterns."},
                      {"sortedInput", Option::Kind::boolean,
                       "Informatica: promises that the input is sorted by the keys as they are listed.", false}},
          .bind = bind};
}

}  // namespace millrace
