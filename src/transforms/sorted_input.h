#pragma once

#include <vector>

#include "transforms/binder.h"

namespace millrace {

/// The same rows, checked to be sorted by those columns, or with `only_grouped`, to have equal ones together.
Stream with_order_check(Binding& binding, const Stream& input, const std::vector<int>& keys, bool only_grouped = false);

StepPtr load_order_check_step(const Json& json);

}  // namespace millrace
