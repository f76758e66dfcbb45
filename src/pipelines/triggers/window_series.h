#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pipelines/triggers/cadence.h"
#include "pipelines/triggers/trigger.h"

namespace millrace {

struct WindowDependency {
  /// Empty for the trigger's own earlier windows.
  std::string trigger;
  Duration offset{};
  /// Nothing for the size of the window that waits.
  std::optional<Duration> size;
};

/// The windows of a tumbling window trigger, numbered from 0, and the rules for running them.
struct WindowSeries {
  explicit WindowSeries(const Trigger& trigger);

  TimeWindow at(std::int64_t index) const { return {cadence.at(index), cadence.at(index + 1)}; }
  /// How many are due by then: they have ended, and the delay has passed.
  std::int64_t due_by(Instant time) const;
  Occasion occasion(std::int64_t index) const { return Occasion::of_window(at(index), at(index).end + delay); }

  Cadence cadence;
  Instant end;
  Duration delay;
  std::int64_t most_running;
  std::int64_t retries;
  Duration retry_delay;
  std::vector<WindowDependency> dependencies;
};

}  // namespace millrace
