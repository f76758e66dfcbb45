#pragma once

#include <atomic>

#include "base/diagnostic.h"

namespace millrace {

/// Set from any thread or a signal handler; long work checks it between morsels.
class Cancellation {
 public:
  void request() { requested_.store(true); }
  bool requested() const { return requested_.load(std::memory_order_relaxed); }
  void check() const {
    if (requested()) throw Error("cancelled", "the run was cancelled").note("earlier output is as it was");
  }

 private:
  std::atomic<bool> requested_{false};
};

}  // namespace millrace
