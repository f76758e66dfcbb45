#include "pipelines/triggers/rehearsal.h"

#include "base/text.h"
#include "pipeline_expressions/value.h"
#include "pipelines/triggers/storage_watch.h"
#include "pipelines/triggers/window_series.h"

namespace millrace {
namespace {

Occasion occasion_at(const Trigger& trigger, Instant now, const std::string& event) {
  if (trigger.kind() == TriggerKind::schedule) return Occasion::of_schedule(now);
  if (trigger.kind() == TriggerKind::tumbling_window) {
    const auto series = trigger.parsed<WindowSeries>();
    if (series.due_by(now) > 0) return series.occasion(series.due_by(now) - 1);
    throw trigger.error(fmt::format("has no window due at {}", short_text(now)))
        .hint("the first is due with `--now {}`", short_text(series.at(0).end + series.delay));
  }
  const bool is_storage = trigger.kind() == TriggerKind::storage_event;
  if (event.empty()) {
    throw Error("bad-call", "the trigger `{}` fires on an event", trigger.name())
        .hint("{}", is_storage ? "name the file with `--event CONTAINER/PATH`"
                               : R"(give it with `--event '{"eventType": ..., "subject": ..., "data": ...}'`)");
  }
  return is_storage ? Occasion::of_file(blob_created, normalize_store_path(event), "")
                    : Occasion::of_event(pipeline_expressions::parse_json(event));
}

}  // namespace

RunRequest request_as_trigger(const Trigger& trigger, const std::string& pipeline, Instant now,
                              const std::string& event) {
  const Occasion occasion = occasion_at(trigger, now, event);
  for (RunRequest& request : trigger.requests(occasion, trigger.firing(occasion, now))) {
    if (equal_ignoring_case(request.pipeline, pipeline)) return std::move(request);
  }
  throw trigger.error(fmt::format("does not start the pipeline `{}`", pipeline));
}

}  // namespace millrace
