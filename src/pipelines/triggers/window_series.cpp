#include "pipelines/triggers/window_series.h"

#include <algorithm>

#include "pipelines/settings.h"

namespace millrace {
namespace {

constexpr std::int64_t most_concurrency = 50;
constexpr std::int64_t default_retry_seconds = 30;

const Json& window_settings(const Trigger& trigger) {
  if (trigger.kind() == TriggerKind::tumbling_window) return trigger.settings();
  throw trigger.error("is not a tumbling window trigger, so it has no windows");
}

}  // namespace

WindowSeries::WindowSeries(const Trigger& trigger)
    : cadence(Cadence::from_json(window_settings(trigger))),
      end(end_time_of(trigger.settings())),
      delay(timespan_of(property(trigger.settings(), "delay"), {}, "`delay`")),
      most_running(count_property(trigger.settings(), "maxConcurrency", 1, 1, most_concurrency)),
      retries(count_property(property(trigger.settings(), "retryPolicy"), "count", 0)),
      retry_delay(std::chrono::seconds(
          count_property(property(trigger.settings(), "retryPolicy"), "intervalInSeconds", default_retry_seconds))) {
  if (delay < Duration()) throw trigger.error("has a negative `delay`");
  for (const Json& entry : array_property(trigger.settings(), "dependsOn")) {
    WindowDependency dependency{text_property(property(entry, "referenceTrigger"), "referenceName"),
                                timespan_of(property(entry, "offset"), {}, "`offset`")};
    if (const Duration size = timespan_of(property(entry, "size"), {}, "`size`"); size > Duration()) {
      dependency.size = size;
    }
    if (dependency.trigger.empty() && dependency.offset >= Duration()) {
      throw trigger.error("depends on itself with an `offset` that is not negative");
    }
    dependencies.push_back(std::move(dependency));
  }
}

std::int64_t WindowSeries::due_by(Instant time) const {
  return std::max<std::int64_t>(0, cadence.index_at(std::min(end, time - delay)));
}

}  // namespace millrace
