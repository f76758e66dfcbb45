#pragma once

#include <string>
#include <vector>

#include "transforms/binder.h"

namespace millrace {

struct Assertion {
  std::string id;
  Expression fails;
  Expression description;
};

/// Adds to each row's failed assertions those of `assertions` that it fails. With `aborts`, one ends the run instead.
Stream mark_failures(Binding& binding, const Stream& input, const std::vector<Assertion>& assertions, bool aborts);

StepPtr load_mark_failures_step(const Json& json);

}  // namespace millrace
