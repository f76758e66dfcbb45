#pragma once

#include <string>

#include "pipelines/triggers/trigger.h"

namespace millrace::designer {

/// One month of what a trigger has done and will do, in UTC: `days` counts each day's windows or firings by status, and
/// `occasions` lists those of one `day`. That is `day`, written `2024-03-09`, or if it is empty, the day nearest to
/// `now` on which the trigger has windows.
///
/// A window that has not run is `Due` or `Scheduled`.
Json trigger_calendar(const Trigger& trigger, History& history, const std::string& day, Instant now);

/// How many windows would run at once if the trigger were started.
std::int64_t windows_due(const Trigger& trigger, History& history, Instant now);

}  // namespace millrace::designer
