#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plan/step.h"

namespace millrace {

/// What `sortedInput: true` promises of one input of a step.
struct OrderPromise {
  std::string step;
  std::string stream;
  std::vector<int> keys;
  /// Equal keys are neighbours, and no more is promised. Otherwise each key runs one way, with its nulls at one end.
  bool only_grouped = false;
};

/// Streams its one input on, and fails at the first row that breaks the promise.
std::unique_ptr<Gathering> start_order_check(OrderPromise promise, const Resources& resources);

}  // namespace millrace
