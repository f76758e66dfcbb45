#include "functions/binder.h"
#include "transforms/derive.h"
#include "transforms/filter.h"
#include "transforms/registry.h"

namespace millrace {
namespace {

void bind(Binding& binding) {
  const Stream& input = binding.inputs[0];
  const auto& conditions = binding.arguments.others();
  const auto& outputs = binding.statement.outputs;
  if (outputs.size() != conditions.size() && outputs.size() != conditions.size() + 1) {
    throw Error("bad-argument", "{} conditions need as many outputs, or one more for the rest", conditions.size())
        .hint("name them as in `~> {}@(first, rest)`", binding.name());
  }
  const Scope scope = binding.scope(input);
  Binder binder(scope);
  // Each verdict is computed once, beside the row, so that a random condition sends a row to exactly one output.
  std::vector<Derived> verdicts;
  const auto add_verdict = [&](const Expression& value) {
    verdicts.push_back(
        {{.name = fmt::format("{} verdict {}", binding.name(), verdicts.size()), .hidden = true}, {value}});
  };
  const Expression no = boolean_constant(false);
  Expression matched = no;
  for (const script::Node* node : conditions) {
    const Expression holds = binder.apply("iifNull", {bind_expression_as(*node, scope, arrow::boolean()), no});
    add_verdict(binding.arguments.flag("disjoint") ? holds : binder.apply("iif", {matched, no, holds}));
    matched = binder.apply("or", {matched, verdicts.back().value.value.value_or(no)});
  }
  add_verdict(binder.apply("not", {matched}));
  const Stream judged = with_columns(binding, input, verdicts);
  for (std::size_t output = 0; output < outputs.size(); ++output) {
    const Stream kept = binding.then(judged, filter_step(judged.types(), judged.column(input.columns.size() + output)));
    binding.output(without_columns(binding, kept, input.columns.size(), verdicts.size()), outputs[output].text);
  }
}

}  // namespace

Transformation split_transformation() {
  return {
      .name = "split",
      .doc =
          "Sends each row to the output of the first condition that is true. One more output than conditions "
          "takes the rest. Later steps read an output as `size@large`.",
      .example = "orders split(qty > 100, qty > 10, disjoint: false) ~> size@(large, medium, small)",
      .options = {{"disjoint", Option::Kind::boolean, "Sends a row to every output whose condition is true.", false}},
      .bind = bind};
}

}  // namespace millrace
