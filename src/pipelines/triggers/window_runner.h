#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "pipelines/triggers/window_series.h"

namespace millrace {

/// The windows to work on: those that start at or after `from`, and are due by `until`.
struct WindowRange {
  Instant from = start_of_time;
  Instant until = end_of_time;
};

struct WindowOutcome {
  TimeWindow window;
  std::string status;
  /// The last run that this process made of it; empty if it made none.
  std::string run_id;
  /// Why it failed, or what it waits for.
  std::string message;
};

/// Runs the windows of one tumbling window trigger, oldest first. Other processes may be doing the same.
class WindowRunner {
 public:
  /// Gives the trigger as it is now defined.
  using TriggerSource = std::function<Trigger()>;

  /// Fails if the trigger or its pipeline cannot be run.
  WindowRunner(Runner& runner, TriggerSource current_trigger, WindowRange range);

  const WindowSeries& series() const { return series_; }
  /// Makes the windows that failed or were cancelled due again, and perhaps those that succeeded.
  void reopen(bool also_succeeded);
  /// Says how many are due now and have not ended, and gives that number.
  std::int64_t announce_due();

  /// Until every window that is due has ended, or waits for something that nobody is running.
  void catch_up(const Stop& stop) { run(stop, false); }
  /// Until stopped, as windows come due. Those that have started then go on to their end.
  void follow(const Stop& stop) { run(stop, true); }

  /// Of every window that was due.
  std::vector<WindowOutcome> outcomes();

 private:
  struct Upstream {
    std::string name;
    Cadence cadence;
    WindowDependency dependency;
    TriggerLog log;
  };
  struct Obstacle {
    std::string description;
    bool is_running = false;
    /// An earlier window of the same trigger.
    bool is_own = false;
  };
  struct Pending {
    std::int64_t index = 0;
    Instant since;
  };

  void run(const Stop& stop, bool follows);
  TimeWindow span(std::int64_t first, std::int64_t end) const;
  std::int64_t due_end() const;
  void add_due();
  std::optional<Obstacle> obstacle_to(TimeWindow window);
  /// True if some window waits for another process.
  bool start_ready(TaskGroup& tasks, const Stop& stop);
  void run_window(std::int64_t index, const Firing& firing, int rivals);
  void finish(const WindowOutcome& outcome, const Firing& firing);

  Runner& runner_;
  TriggerSource current_trigger_;
  Trigger trigger_;
  WindowSeries series_;
  TriggerLog log_;
  std::vector<Upstream> upstreams_;
  Instant until_;
  std::int64_t first_;
  /// The windows before this one have ended, are running here, or are pending.
  std::int64_t next_;
  std::list<Pending> pending_;
  std::int64_t started_ = 0;
  std::atomic<std::int64_t> ended_{0};
  std::mutex mutex_;
  std::map<TimeWindow, WindowOutcome> ran_;
  bool is_following_ = false;
};

}  // namespace millrace
