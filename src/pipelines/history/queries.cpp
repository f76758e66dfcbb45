#include "pipelines/history/queries.h"

#include <algorithm>

#include "base/text.h"
#include "pipeline_expressions/value.h"

namespace millrace {
namespace {

struct Operand {
  std::string_view name;
  std::string_view column;
  bool is_time = false;
};

struct Listing {
  std::string_view select;
  std::string_view updated;
  std::string_view number;
  std::vector<Operand> operands;

  const Operand& operand(const std::string& name) const {
    std::vector<std::string> names;
    for (const Operand& known : operands) {
      if (equal_ignoring_case(known.name, name)) return known;
      names.emplace_back(known.name);
    }
    throw Error("bad-query", "`{}` is not an operand of this query", abbreviated(name)).suggest(name, names);
  }
};

Json::array_t find(History& history, const Listing& listing, const HistoryQuery& query) {
  std::string sql = fmt::format("{} WHERE {} BETWEEN ? AND ?", listing.select, listing.updated);
  std::vector<SqlValue> values{query.updated_after, query.updated_before};
  for (const HistoryFilter& filter : query.filters) {
    const Operand& operand = listing.operand(filter.operand);
    for (const std::string& value : filter.values) {
      values.push_back(operand.is_time ? SqlValue(instant_of(value, operand.name)) : SqlValue(value));
    }
    sql += fmt::format(" AND {} {}IN ({})", operand.column, filter.is_negated ? "NOT " : "",
                       fmt::join(std::string(filter.values.size(), '?'), ","));
  }
  sql += " ORDER BY ";
  for (const HistoryOrder& order : query.order) {
    sql += fmt::format("{}{}, ", listing.operand(order.operand).column, order.is_descending ? " DESC" : "");
  }
  sql += fmt::format("{}{} LIMIT ? OFFSET ?", listing.number, query.is_newest_first ? " DESC" : "");
  values.insert(values.end(), {query.limit, query.offset});
  return history.database().query(sql, values);
}

Json only_row(const Json::array_t& rows, const std::string& id) {
  if (rows.empty()) throw Error("unknown-run", "the history has no run `{}`", abbreviated(id));
  return rows.front();
}

}  // namespace

Json::array_t find_pipeline_runs(History& history, const HistoryQuery& query) {
  static const Listing listing{
      "SELECT id AS runId, group_id AS runGroupId, is_latest AS isLatest, pipeline AS pipelineName, status, "
      "parameters, invoked_by AS invokedBy, started AS runStart, ended AS runEnd, "
      "(ended - started) / 10000 AS durationInMs, updated AS lastUpdated, message, annotations, "
      "return_value AS pipelineReturnValue, profile, is_mocked AS isMocked FROM runs",
      "updated",
      "number",
      {{"RunId", "id"},
       {"PipelineName", "pipeline"},
       {"Status", "status"},
       {"RunGroupId", "group_id"},
       {"LatestOnly", "iif(is_latest, 'true', 'false') COLLATE NOCASE"},
       {"TriggeredByName", "invoked_by ->> 'name' COLLATE NOCASE"},
       {"RunNumber", "number"},
       {"RunStart", "started", true},
       {"RunEnd", "ended", true}}};
  Json::array_t runs = find(history, listing, query);
  for (Json& run : runs) {
    for (Json& value : run["parameters"]) value = pipeline_expressions::to_text(value);
  }
  return runs;
}

Json::array_t find_activity_runs(History& history, const std::string& run_id, const HistoryQuery& query) {
  static const Listing listing{
      "SELECT a.id AS activityRunId, a.name AS activityName, a.type AS activityType, a.status, "
      "runs.pipeline AS pipelineName, runs.id AS pipelineRunId, a.linked_service AS linkedServiceName, "
      "a.started AS activityRunStart, a.ended AS activityRunEnd, (a.ended - a.started) / 10000 AS durationInMs, "
      "nullif(a.attempt, 0) AS retryAttempt, a.is_reused AS isReused, a.is_mocked AS isMocked, a.input, a.output, "
      "a.error, "
      "a.user_properties AS userProperties, a.rows_read AS rowsRead, a.rows_written AS rowsWritten "
      "FROM runs JOIN activities AS a ON a.run = runs.number",
      "coalesce(a.ended, a.started)",
      "a.number",
      {{"RunId", "runs.id"},
       {"ActivityRunId", "a.id"},
       {"ActivityName", "a.name"},
       {"ActivityType", "a.type"},
       {"Status", "a.status"},
       {"ActivityRunStart", "a.started", true},
       {"ActivityRunEnd", "a.ended", true}}};
  HistoryQuery of_run = query;
  of_run.filters.push_back({"RunId", {run_id}});
  Json::array_t activities = find(history, listing, of_run);
  for (Json& activity : activities) {
    if (!activity["error"].is_null()) continue;
    activity["error"] = {{"errorCode", ""}, {"message", ""}, {"failureType", ""}, {"target", activity["activityName"]}};
  }
  return activities;
}

Json::array_t find_trigger_runs(History& history, const HistoryQuery& query) {
  static const Listing listing{
      "SELECT id AS triggerRunId, trigger AS triggerName, type AS triggerType, fired AS triggerRunTimestamp, status, "
      "message, properties, pipelines AS triggeredPipelines, profile FROM trigger_runs",
      "fired",
      "number",
      {{"TriggerRunId", "id"},
       {"TriggerName", "trigger"},
       {"Status", "status"},
       {"TriggerRunTimestamp", "fired", true}}};
  return find(history, listing, query);
}

Json pipeline_run(History& history, const std::string& run_id) {
  return only_row(find_pipeline_runs(history, {.filters = {{"RunId", {ascii_lower(run_id)}}}}), run_id);
}

Json trigger_run(History& history, const std::string& trigger, const std::string& trigger_run_id) {
  const HistoryQuery query{.filters = {{"TriggerName", {trigger}}, {"TriggerRunId", {ascii_lower(trigger_run_id)}}}};
  return only_row(find_trigger_runs(history, query), trigger_run_id);
}

}  // namespace millrace
