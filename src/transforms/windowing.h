#pragma once

#include <vector>

#include "functions/reductions.h"
#include "transforms/derive.h"
#include "transforms/sort.h"

/// What window, rank and `expectUnique` have in common.
namespace millrace {

struct WindowRequest {
  std::vector<Expression> partition;
  std::vector<SortValue> order;
  /// For the reductions that have none of their own.
  WindowFrame frame;
  /// Otherwise the rows come out by partition and order.
  bool keeps_input_order = true;
};

/// `input` with the `results`, which may read `reductions`.
Stream with_window(Binding& binding, const Stream& input, const WindowRequest& request, const Reductions& reductions,
                   std::vector<Derived> results);

StepPtr load_window_step(const Json& json);

}  // namespace millrace
