#pragma once

#include <string_view>

#include "pipeline_expressions/timestamp.h"
#include "types/time_zone.h"

namespace millrace::pipeline_expressions {

/// By its Windows name, such as `Tokyo Standard Time`, in any case and with or without punctuation.
TimeZone windows_time_zone(std::string_view name);

Timestamp to_wall_time(Timestamp utc, const TimeZone& zone);

/// As in .NET, a time that daylight saving skips is an error, and one that it repeats is standard time.
Timestamp from_wall_time(Timestamp wall, const TimeZone& zone);

}  // namespace millrace::pipeline_expressions
