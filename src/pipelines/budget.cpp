#include "pipelines/budget.h"

#include <oneapi/tbb/global_control.h>

#include <algorithm>

namespace millrace {
namespace {

/// Below this, two jobs at once would spill more than they gain.
constexpr std::int64_t smallest_part_bytes = std::int64_t{128} << 20;

}  // namespace

Budget::Budget(const Resources& resources, RunClock& clock)
    : clock_(clock),
      memory_bytes_(resources.memory_bytes),
      parts_(static_cast<int>(std::clamp<std::int64_t>(memory_bytes_ / smallest_part_bytes, 1, resources.threads))),
      free_parts_(parts_),
      thread_limit_(
          std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism, resources.threads)) {}

Budget::Share::Share(Budget& budget, int rivals, const Stop& stop) : budget_(budget) {
  const int wanted = std::max(1, budget.parts_ / rivals);
  int free = 0;
  do {
    budget.clock_.wait([&] { return budget.free_parts_ > 0 || stop.requested(); });
    if (stop.requested()) throw Error("cancelled", "the run was cancelled");
    free = budget.free_parts_;
    parts_ = std::min(free, wanted);
  } while (parts_ == 0 || !budget.free_parts_.compare_exchange_strong(free, free - parts_));
}

Budget::Share::~Share() {
  budget_.free_parts_ += parts_;
  budget_.clock_.notify();
}

}  // namespace millrace
