#include "transforms/derive.h"
#include "transforms/patterns.h"
#include "transforms/registry.h"

namespace millrace {
namespace {

void bind(Binding& binding) {
  if (binding.arguments.text("format") != "json") {
    throw Error("unsupported", "`stringify` writes only JSON").at(binding.arguments.span("format"));
  }
  const Stream& input = binding.inputs[0];
  const Scope scope = binding.scope(input);
  binding.saw_drift = true;
  std::vector<Derived> texts;
  for (const script::Node* node : binding.arguments.others()) {
    if (node->kind != script::Kind::assignment)
      throw Error("bad-argument", "`name = value ? string` was expected").at(node->span);
    const script::Node& right = node->children[1];
    const script::Node& value = right.kind == script::Kind::typed ? right.children[0] : right;
    texts.push_back({{.name = assigned_name(*node, scope)}, {bind_expression(value, scope), arrow::utf8()}});
  }
  binding.output(with_columns(binding, input, texts));
}

}  // namespace

Transformation stringify_transformation() {
  return {.name = "stringify",
          .doc = "Writes a structure, array or map as compact JSON, leaving out null fields.",
          .example = "orders stringify(text = address ? string, format: 'json') ~> flat",
          .options = {{"format", Option::Kind::text, "Only `json`.", "json"}},
          .bind = bind};
}

}  // namespace millrace
