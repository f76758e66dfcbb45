#pragma once

#include "functions/expression.h"
#include "plan/step.h"

namespace millrace {

/// Keeps the rows whose condition is true; a null condition drops the row.
StepPtr filter_step(std::vector<TypePtr> input_types, const Expression& condition);
StepPtr load_filter_step(const Json& json);

}  // namespace millrace
