#pragma once

#include "jobs/copy/row_source.h"
#include "jobs/copy/translator.h"
#include "plan/graph.h"

namespace millrace {

struct BoundCopy {
  NodeId node = 0;  ///< Of the copy step.
  std::vector<Field> columns;
};

/// Adds the steps from the files to the sink's columns.
BoundCopy bind_copy(Graph& graph, RowSource rows, const Translator& translator, const JobSettings& settings);

/// What a Copy calls a column of text with no header: the dataset's name for it, or `Prop_0`, `Prop_1`...
std::string headerless_name(std::size_t position, const Json& dataset_schema);

}  // namespace millrace
