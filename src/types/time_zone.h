#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace millrace {

/// A zone as Java names it: `Asia/Tokyo`, `UTC`, `GMT+05:30`, `PST`. Threads may share one.
class TimeZone {
 public:
  /// UTC.
  TimeZone() = default;
  static std::optional<TimeZone> find(std::string_view name);
  /// Throws an `Error` for a name that is not known.
  static TimeZone named(std::string_view name);

  /// Seconds to add to UTC to get the time on the wall.
  int offset_at(std::int64_t utc_seconds) const;
  /// The same for a time on the wall. As in Java, one that is skipped or repeated has the offset before the change.
  int offset_of_wall_time(std::int64_t wall_seconds) const;

 private:
  struct Rules;
  std::shared_ptr<const Rules> rules_;  ///< Nothing for a fixed offset.
  int fixed_offset_ = 0;
};

/// Takes `Z`, `+09`, `+0900`, `+09:00`, `UTC` or `GMT+9` off the front of a text, and gives its seconds.
std::optional<int> take_zone_offset(std::string_view& text);

}  // namespace millrace
