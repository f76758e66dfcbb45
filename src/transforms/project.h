#pragma once

#include <optional>
#include <vector>

#include "functions/expression.h"
#include "plan/step.h"
#include "types/value_text.h"

namespace millrace {

/// One column that a projection makes.
struct Projected {
  std::optional<Expression> value;  ///< None if nothing reads the column.
  TypePtr converted_to;             ///< If set, the value is converted as a source's would be.
  TextPatterns patterns;
};

/// Computes each output column from the input row.
StepPtr project_step(std::vector<TypePtr> input_types, std::vector<Projected> outputs);
StepPtr load_project_step(const Json& json);

/// Adds what `expression` reads to `usage`.
void add_usage(const Expression& expression, Usage& usage);

/// With Arrow's null type for each column that is not wanted. The first of `types` is that of column `first`.
std::vector<TypePtr> wanted_types(std::vector<TypePtr> types, const Usage& wanted, int first = 0);

Json types_to_json(const std::vector<TypePtr>& types);
std::vector<TypePtr> types_from_json(const Json& json);

}  // namespace millrace
