#pragma once

#include "base/json.h"
#include "types/batch.h"

namespace millrace::designer {

/// Counts of nulls and of distinct values; the least and greatest, as text; the mean of numbers; and `bars`: a
/// histogram of numbers, dates and times, or else the commonest values. A nested column has only its nulls counted.
Json column_statistics(const ArrayPtr& column);

}  // namespace millrace::designer
