#pragma once

#include <string>
#include <vector>

#include "plan/graph.h"

namespace millrace {

/// Adds the steps that give a row per item of each list on `path`, outermost first, and returns the last. In `types`,
/// each list becomes its item. An empty or null list leaves one row of nulls, unless it is within the first `required`
/// parts of the path.
NodeId add_unroll(Graph& graph, const std::string& name, NodeId input, std::vector<TypePtr>& types,
                  const ColumnPath& path, std::size_t required);

StepPtr load_unroll_step(const Json& json);

}  // namespace millrace
