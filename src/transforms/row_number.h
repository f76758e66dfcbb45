#pragma once

#include <cstdint>

#include "plan/step.h"

namespace millrace {

/// Adds, after `columns` others, a long that counts the rows in input order.
StepPtr row_number_step(int columns, std::int64_t start, std::int64_t increment);
StepPtr load_row_number_step(const Json& json);

}  // namespace millrace
