#include "base/text.h"
#include "pipeline_expressions/value.h"
#include "pipelines/history/queries.h"
#include "pipelines/settings.h"
#include "server/routes.h"

namespace millrace {
namespace {

constexpr std::int64_t page_size = 100;

HistoryFilter filter_of(const Json& json) {
  const std::string comparison = ascii_lower(text_property(json, "operator"));
  HistoryFilter filter{.operand = text_property(json, "operand"), .is_negated = comparison.starts_with("not")};
  const std::string plain = comparison.substr(filter.is_negated ? 3 : 0);
  if (plain != "equals" && plain != "in") {
    throw Error("bad-query", "a filter's `operator` is Equals, NotEquals, In or NotIn");
  }
  for (const Json& value : property(json, "values")) filter.values.push_back(pipeline_expressions::to_text(value));
  // Asking for more than the latest is asking for all.
  const bool is_false = filter.values.size() == 1 && equal_ignoring_case(filter.values.front(), "false");
  return equal_ignoring_case(filter.operand, "LatestOnly") && is_false ? HistoryFilter{filter.operand, {}, true}
                                                                       : filter;
}

HistoryQuery query_of(const Json& body) {
  const auto time_or = [&](std::string_view name, Instant fallback) {
    const std::string text = text_property(body, name);
    return text.empty() ? fallback : instant_of(text, name);
  };
  HistoryQuery query{.updated_after = time_or("lastUpdatedAfter", start_of_time),
                     .updated_before = time_or("lastUpdatedBefore", end_of_time),
                     .offset = count_property(body, "continuationToken", 0),
                     .limit = page_size + 1};
  for (const Json& filter : array_property(body, "filters")) query.filters.push_back(filter_of(filter));
  for (const Json& order : array_property(body, "orderBy")) {
    query.order.push_back(
        {text_property(order, "orderBy"), equal_ignoring_case(text_property(order, "order"), "DESC")});
  }
  return query;
}

ServedReply page_of(Json::array_t rows, const HistoryQuery& query) {
  Json page;
  if (std::ssize(rows) > page_size) {
    rows.pop_back();
    page["continuationToken"] = std::to_string(query.offset + page_size);
  }
  page["value"] = std::move(rows);
  return ServedReply::of(page);
}

template <auto find>
ServedReply query_runs(const ApiCall& call) {
  const HistoryQuery query = query_of(call.body);
  return page_of(find(call.runner.history(), query), query);
}

Json named_run(const ApiCall& call) { return pipeline_run(call.runner.history(), call.names.back()); }

ServedReply query_activity_runs(const ApiCall& call) {
  const HistoryQuery query = query_of(call.body);
  return page_of(find_activity_runs(call.runner.history(), named_run(call)["runId"], query), query);
}

ServedReply create_run(const ApiCall& call) {
  if (!call.body.is_object()) throw Error("bad-request", "the body must be an object of parameters");
  // Only a browser sends an origin, and no other page's gets this far.
  const bool is_from_page = !text_property(call.request.headers, "Origin").empty();
  RunRequest request{.workspace = is_from_page ? fenced(*call.workspace) : call.workspace,
                     .pipeline = call.names.front(),
                     .arguments = call.body};
  if (const std::string reference = ascii_lower(text_property(call.query, "referencePipelineRunId"));
      !reference.empty()) {
    const std::string start = text_property(call.query, "startActivityName");
    const bool keeps_successes = !start.empty() || flag_property(call.query, "startFromFailure", false);
    request.recovery = Recovery{reference, keeps_successes, start};
  } else if (flag_property(call.query, "isRecovery", false)) {
    throw Error("bad-request", "`isRecovery` needs `referencePipelineRunId`");
  }
  const bool is_synapse = call.prefix.empty() && text_property(call.query, "api-version") != "2018-06-01";
  return ServedReply::of({{"runId", call.runner.start_unattended(std::move(request))}}, is_synapse ? 202 : 200);
}

ServedReply cancel_run(const ApiCall& call) {
  const Json run = named_run(call);
  if (!run["runEnd"].is_null()) throw Error("bad-request", "the run has already ended");
  call.runner.cancel(run["runId"], flag_property(call.query, "isRecursive", false));
  return {};
}

ServedReply start_trigger(const ApiCall& call) {
  return ServedReply::of({{"windowsDue", call.triggers.start(call.names.front())}});
}

ServedReply stop_trigger(const ApiCall& call) {
  call.triggers.stop(call.workspace->factory.get(ResourceKind::trigger, call.names.front()).name);
  return {};
}

ServedReply rerun_window(const ApiCall& call) {
  call.triggers.rerun(call.names.front(), call.names.back());
  return {};
}

ServedReply cancel_window(const ApiCall& call) {
  call.triggers.cancel(call.names.front(), call.names.back());
  return {};
}

ServedReply publish_events(const ApiCall& call) {
  const Json events = call.body.is_array() ? call.body : Json::array({call.body});
  for (const Json& event : events) {
    if (text_property(event, "eventType").empty()) throw Error("bad-request", "each event needs an `eventType`");
  }
  int fired = 0;
  for (const Json& event : events) fired += call.triggers.publish(event);
  return ServedReply::of({{"triggersMatched", fired}});
}

}  // namespace

std::vector<ApiRoute> run_routes() {
  return {
      {"POST", "pipelines/*/createRun", create_run},
      {"GET", "pipelineruns/*", [](const ApiCall& call) { return ServedReply::of(named_run(call)); }},
      {"POST", "pipelineruns/*/cancel", cancel_run},
      {"POST", "queryPipelineRuns", query_runs<find_pipeline_runs>},
      {"POST", "pipelineruns/*/queryActivityruns", query_activity_runs},
      {"POST", "pipelines/*/pipelineruns/*/queryActivityruns", query_activity_runs},
      {"POST", "queryTriggerRuns", query_runs<find_trigger_runs>},
      {"POST", "triggers/*/start", start_trigger},
      {"POST", "triggers/*/stop", stop_trigger},
      {"POST", "triggers/*/triggerRuns/*/rerun", rerun_window},
      {"POST", "triggers/*/triggerRuns/*/cancel", cancel_window},
      {"POST", "events", publish_events},
  };
}

}  // namespace millrace
