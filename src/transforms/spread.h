#pragma once

#include <string>

#include "functions/expression.h"
#include "plan/step.h"

namespace millrace {

/// The last step of a pivot.
struct Spread {
  std::string name;
  /// The input has this many keys, then an array of structs: a pivot value, and the results for it.
  int keys = 0;
  /// A constant array. The output has the keys, then all the results for each of these in turn.
  Expression values;
  /// The values were found in the data, so no other is expected.
  bool has_all_values = false;
};

StepPtr spread_step(Spread spread);
StepPtr load_spread_step(const Json& json);

}  // namespace millrace
