#pragma once

#include <string>

#include "pipelines/triggers/trigger.h"

namespace millrace {

/// The run of `pipeline` that `trigger` would start at `now`; for a tumbling window, that of the last one due.
/// `event` is `CONTAINER/PATH` for a storage event and JSON for a custom one. No window is marked as done by it.
RunRequest request_as_trigger(const Trigger& trigger, const std::string& pipeline, Instant now,
                              const std::string& event);

}  // namespace millrace
