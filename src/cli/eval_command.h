#pragma once

#include <string>

#include "cli/console.h"

namespace millrace {

struct EvalRequest {
  std::string expression;
  /// In the `@...` language of pipelines, not that of data flows.
  bool is_pipeline = false;
};

/// Prints the value of one expression: text as it is and anything else as JSON, or all as JSON.
void eval_command(const EvalRequest& request, Console& console);

}  // namespace millrace
