#include "functions/binder.h"
#include "transforms/registry.h"
#include "transforms/windowing.h"

namespace millrace {
namespace {

void bind(Binding& binding) {
  const Arguments& arguments = binding.arguments;
  const Stream& input = binding.inputs[0];
  const Scope scope = binding.scope(input);
  const script::Node& declared = declared_outputs(binding, 1, 1, "`output(name as long)`")[0];
  WindowRequest request{.keeps_input_order = false};
  for (const script::Node* node : arguments.others()) request.order.push_back(bind_sort_clause(*node, scope));
  if (request.order.empty()) throw Error("bad-argument", "`rank` needs `asc(...)` or `desc(...)`");
  if (arguments.flag("caseInsensitive")) ignore_case(request.order, scope);

  Reductions reductions(input.columns.size(), true);
  const Reduction before_peers{.reducer = Reducer::count, .frame = WindowFrame{.to = {WindowFrame::At::peers_start}}};
  const Expression rank = arguments.flag("dense")
                              ? reductions.add({.reducer = Reducer::count, .is_dense_rank = true})
                              : Binder(scope).apply("add", {reductions.add(before_peers), long_constant(1)});
  Stream ranked = with_window(binding, input, request, reductions,
                              {{{.name = declared.text}, {rank, bind_type(declared.children[0])}}});
  ranked.is_sorted = true;
  binding.output(std::move(ranked));
}

}  // namespace

Transformation rank_transformation() {
  using enum Option::Kind;
  return {.name = "rank",
          .doc = "Sorts the rows and adds their rank, from 1. Ties share a rank: 1, 1, 3.",
          .example = "scores rank(desc(points, false), output(place as long)) ~> table",
          .options = {{"output", clause, "The new column."},
                      {"dense", boolean, "Leaves no gaps: 1, 1, 2.", false},
                      {"caseInsensitive", boolean, "Compares strings in lower case.", false}},
          .bind = bind};
}

}  // namespace millrace
