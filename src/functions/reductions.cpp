#include "functions/reductions.h"

#include "base/diagnostic.h"
#include "functions/expression_node.h"

namespace millrace {

void to_json(Json& json, const WindowFrame& frame) {
  json = {frame.from.at, frame.from.offset, frame.to.at, frame.to.offset};
}

void from_json(const Json& json, WindowFrame& frame) { frame = {{json.at(0), json.at(1)}, {json.at(2), json.at(3)}}; }

Expression Reductions::add(const Reduction& reduction) {
  const Expression value = reduction.value.value_or(boolean_constant(true));
  for (const ColumnPath& path : value.paths_read()) {
    if (path[0] >= input_columns_)
      throw Error("misplaced", "an aggregate or window function cannot hold another").hint("use two steps");
  }
  if (value.node().free_variables != 0)
    throw Error("misplaced", "an aggregate or window function cannot use the variables of a lambda around it");
  const TypePtr type = result_type(reduction.reducer, value.type());
  if (is_null_constant(value) || value.type()->id() == arrow::Type::NA) return null_constant(type);
  const Json meaning{reduction.reducer,       value.to_json(),
                     reduction.distinct,      reduction.frame ? Json(*reduction.frame) : Json(),
                     reduction.is_dense_rank, value.is_deterministic() ? 0 : 1 + all_.size()};
  const auto [entry, is_new] = positions_.try_emplace(meaning.dump(), input_columns_ + std::ssize(all_));
  if (is_new) all_.push_back(reduction);
  return Expression::column(entry->second, type);
}

}  // namespace millrace
