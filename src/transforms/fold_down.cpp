#include <algorithm>

#include "transforms/mapping.h"
#include "transforms/patterns.h"
#include "transforms/registry.h"
#include "transforms/unroll.h"
#include "types/type_names.h"

namespace millrace {
namespace {

ColumnPath bind_array(const script::Node& node, const Scope& scope) {
  const Expression array = bind_expression(node, scope);
  const auto path = array.as_path();
  if (!path || array.type()->id() != arrow::Type::LIST) {
    throw Error("bad-unroll", "only an array column or field can be unrolled, and this is {}", type_name(*array.type()))
        .at(node.span)
        .hint("declare it as an array in the projection, or make one with derive");
  }
  return *path;
}

void bind(Binding& binding) {
  binding.expect_only_options();
  Stream stream = binding.inputs[0];
  const Scope scope = binding.scope(binding.inputs[0]);
  std::vector<ColumnPath> arrays;
  std::size_t required = 0;
  if (const script::Node* clause = binding.arguments.clause("unroll"); clause != nullptr && !clause->children.empty()) {
    if (clause->children.size() > 2) throw Error("bad-unroll", "`unroll` takes an array and its root").at(clause->span);
    arrays.push_back(bind_array(clause->children[0], scope));
    if (clause->children.size() == 2) {
      const auto root = bind_expression(clause->children[1], scope).as_path();
      if (!root || !is_prefix(*root, arrays[0])) {
        throw Error("bad-unroll", "the unroll root must be the unrolled array, or hold it")
            .at(clause->children[1].span)
            .hint("to unroll two arrays, use unrollMultiple");
      }
      required = root->size();
    }
  }
  if (const script::Node* clause = binding.arguments.clause("unrollMultiple")) {
    for (const script::Node& node : clause->children) {
      if (const ColumnPath path = bind_array(node, scope); std::ranges::count(arrays, path) == 0)
        arrays.push_back(path);
    }
  }
  std::vector<TypePtr> types = stream.types();
  for (const ColumnPath& path : arrays) {
    stream.node = add_unroll(binding.flow.graph, binding.name(), stream.node, types, path, std::exchange(required, 0));
  }
  for (std::size_t position = 0; position < types.size(); ++position) stream.columns[position].type = types[position];
  binding.output(bind_mapping(binding, stream));
}

}  // namespace

Transformation fold_down_transformation() {
  return {.name = "foldDown",
          .doc =
              "Flattens: gives a row per item of every array on a path, then maps columns as `select` does. In the "
              "mapping, an unrolled array stands for its current item.",
          .example = "users foldDown(unroll(carts.lines, carts), mapColumn(user, sku = carts.lines.sku)) ~> lines",
          .options =
              OptionList{
                  {"unroll", Option::Kind::clause,
                   "The array, then its root if any. An empty array leaves one row of nulls, "
                   "unless it is the root or above it."},
                  {"unrollMultiple", Option::Kind::clause, "Several arrays, for every combination of their items."},
              } +
              mapping_options(),
          .bind = bind};
}

}  // namespace millrace
