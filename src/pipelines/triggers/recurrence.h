#pragma once

#include <optional>
#include <set>
#include <vector>

#include "pipelines/triggers/cadence.h"
#include "types/time_zone.h"

namespace millrace {

/// When a schedule trigger fires.
class Recurrence {
 public:
  /// From `typeProperties.recurrence`.
  explicit Recurrence(const Json& settings);

  /// Nothing if it never fires again.
  std::optional<Instant> next_after(Instant time) const;

 private:
  /// The second Monday is 2, the last is -1, and every Monday is 0.
  struct WeekdayInMonth {
    std::chrono::weekday day;
    std::int64_t occurrence = 0;
  };

  std::optional<Instant> next_on_the_wall(Instant time) const;
  Instant to_utc(Instant wall) const;
  Instant to_wall(Instant utc) const;
  bool includes(std::chrono::sys_days day) const;
  std::vector<Duration> times_of_day() const;
  std::vector<Instant> wall_times_in(Instant period) const;

  TimeZone zone_;
  /// Its start is on the wall.
  Cadence cadence_;
  Instant start_;
  Instant end_;
  std::set<std::int64_t> minutes_;
  std::set<std::int64_t> hours_;
  std::set<std::int64_t> month_days_;
  std::vector<WeekdayInMonth> weekdays_;
};

}  // namespace millrace
