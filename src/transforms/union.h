#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "functions/columns.h"
#include "plan/graph.h"

namespace millrace {

struct UnionInput {
  NodeId node;
  Columns columns;
};

enum class UnionBy : std::uint8_t { position, name, exact_name };

/// Adds the steps that give the inputs' rows one input after another, in columns whose types hold them all.
UnionInput add_union(Graph& graph, const std::string& name, const std::vector<UnionInput>& inputs, UnionBy by);

StepPtr load_union_step(const Json& json);

}  // namespace millrace
