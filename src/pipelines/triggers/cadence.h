#pragma once

#include <cstdint>

#include "pipelines/times.h"

namespace millrace {

enum class Frequency : std::uint8_t { minute, hour, day, week, month };

/// The times `start + k * interval`.
struct Cadence {
  Instant start;
  Frequency frequency = Frequency::minute;
  std::int64_t interval = 1;

  /// From `startTime`, `frequency` and `interval`.
  static Cadence from_json(const Json& settings);

  /// A day that a month lacks becomes its last.
  Instant at(std::int64_t index) const;
  /// Of the last time that is not after `time`; -1 before the start.
  std::int64_t index_at(Instant time) const;
};

/// `endTime`, or the end of time.
Instant end_time_of(const Json& settings);

}  // namespace millrace
