#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "base/json.h"
#include "pipeline_expressions/timestamp.h"

namespace millrace {

using Duration = pipeline_expressions::Ticks;
using Instant = std::chrono::sys_time<Duration>;

/// These bound every time that can be written, and leave room for sums.
constexpr Instant start_of_time = pipeline_expressions::Timestamp::first_day;
constexpr Instant end_of_time = pipeline_expressions::Timestamp::end_day;

/// `[-][d.]hh:mm:ss`, or `fallback` for null or empty text. `what` names the setting in the error.
Duration timespan_of(const Json& value, Duration fallback, std::string_view what);

/// As `[d.]hh:mm:ss.fffffff`.
std::string timespan_text(Duration duration);

/// ISO 8601; UTC unless it has an offset.
Instant instant_of(std::string_view text, std::string_view what);

/// As `2024-03-09T08:05:00.0000000Z`.
std::string precise_text(Instant time);
/// As `2024-03-09T08:05:00Z`, with a fraction only if there is one.
std::string short_text(Instant time);

}  // namespace millrace
