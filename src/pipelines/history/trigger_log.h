#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "pipelines/history/history.h"

namespace millrace {

struct TimeWindow {
  Instant start;
  Instant end;

  auto operator<=>(const TimeWindow&) const = default;
};

/// One firing of a trigger.
struct Firing {
  std::string id;
  std::string type;
  Instant time;
  Json properties = Json::object();
};

enum class WindowClaim : std::uint8_t {
  granted,
  ended,    ///< It has succeeded, failed or been cancelled.
  taken,    ///< It is running.
  no_room,  ///< As many windows are running as may.
};

/// What one trigger has done under one profile. It is how several processes share the trigger's work.
class TriggerLog {
 public:
  TriggerLog(History& history, std::string profile, std::string trigger)
      : history_(history), profile_(std::move(profile)), trigger_(std::move(trigger)) {}

  /// False if the trigger has already fired for this `occasion`, which names a scheduled time or an event.
  bool add_firing(const Firing& firing, const std::string& occasion);
  void end_firing(const std::string& id, std::string_view status, const std::string& message);
  bool is_cancelled(const std::string& firing_id);

  /// If granted, the window is this process's to run, and the firing is recorded.
  WindowClaim claim(TimeWindow window, std::int64_t most_running, const Firing& firing);
  /// Takes the window of an earlier firing again, if it still stands as that left it. Fails if it is running.
  bool reclaim(const std::string& firing_id);
  /// For a window whose run did not succeed. As `Waiting`, it is due again.
  void release(const std::string& firing_id, std::string_view status, const std::string& message);
  /// Makes the windows inside `span` that failed or were cancelled due again, and perhaps those that succeeded.
  void reopen(TimeWindow span, bool also_succeeded);

  /// The status of each window inside `span` that was ever claimed.
  std::map<TimeWindow, std::string> windows(TimeWindow span);

  /// These give rows of `time`, `status`, `triggerRunId`, `message` and `pipelines`, with the time in ticks.
  /// The last firing for each window that starts inside `span`. Its rows also have the window's `end`.
  Json::array_t window_firings(TimeWindow span);
  /// The firings inside `span`, in order.
  Json::array_t firings(TimeWindow span);

 private:
  History& history_;
  std::string profile_;
  std::string trigger_;
};

}  // namespace millrace
