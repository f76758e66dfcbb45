#pragma once

#include <atomic>
#include <memory>

#include "base/resources.h"
#include "pipelines/clock.h"

namespace millrace {

/// Divides `--memory` among the activities that work on data at one time, and keeps them to one pool of `--threads`.
/// The memory is cut into a part for each thread; an activity that finds none free waits.
class Budget {
 public:
  /// Gives its parts back when it ends.
  class Share {
   public:
    /// `rivals` is how many activities may be running beside each other, this one included. Fails if stopped.
    Share(Budget& budget, int rivals, const Stop& stop);
    ~Share();
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;

    std::int64_t memory_bytes() const { return budget_.memory_bytes_ / budget_.parts_ * parts_; }

   private:
    Budget& budget_;
    int parts_ = 0;
  };

  Budget(const Resources& resources, RunClock& clock);

 private:
  RunClock& clock_;
  std::int64_t memory_bytes_;
  int parts_;
  std::atomic<int> free_parts_;
  std::shared_ptr<void> thread_limit_;
};

}  // namespace millrace
