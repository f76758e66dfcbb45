#include "functions/binder.h"
#include "transforms/derive.h"
#include "transforms/filter.h"
#include "transforms/joining.h"
#include "transforms/registry.h"

namespace millrace {
namespace {

void bind(Binding& binding) {
  JoinInputs inputs(binding, binding.inputs[0], binding.inputs[1]);
  const bool negates = binding.arguments.flag("negate");
  Stream marked = inputs.marked(inputs.bind_condition(inputs.written_condition()), negates);
  if (negates) {
    const Scope scope = binding.scope(marked);
    const Expression is_unmatched = Binder(scope).apply("not", {marked.column(inputs.left_width())});
    marked = binding.then(marked, filter_step(marked.types(), is_unmatched));
  }
  binding.output(without_columns(binding, marked, inputs.left_width(), 1));
}

}  // namespace

Transformation exists_transformation() {
  return {.name = "exists",
          .doc = "Keeps the rows of the first input that have a match in the second, each once.",
          .example = "sales, shops exists(sales@shop == shops@id, negate: true) ~> orphans",
          .options =
              OptionList{{"negate", Option::Kind::boolean, "Keeps those with no match instead.", false}} + join_hints(),
          .bind = bind,
          .fewest_inputs = 2,
          .most_inputs = 2};
}

}  // namespace millrace
