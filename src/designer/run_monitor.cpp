#include "designer/run_monitor.h"

#include "base/text.h"
#include "factory/json_access.h"
#include "pipeline_expressions/value.h"
#include "pipelines/arguments.h"
#include "pipelines/history/queries.h"

namespace millrace::designer {
namespace {

constexpr std::int64_t most_activities_at_once = 5'000;

Json pipeline_around(const std::string& flow) {
  // A flow that runs alone keeps its checkpoints under its own name.
  const Json settings{{"dataflow", {{"referenceName", flow}, {"type", "DataFlowReference"}}},
                      {"continuationSettings", {{"customizedCheckpointKey", flow}}}};
  const Json activity{{"name", flow}, {"type", "ExecuteDataFlow"}, {"typeProperties", settings}};
  return {{"activities", Json::array({activity})}, {"parameters", Json::object()}};
}

}  // namespace

std::string start_flow_run(Runner& runner, const std::shared_ptr<const Workspace>& workspace, const std::string& flow,
                           const Json& parameters) {
  const std::string name = workspace->factory.get(ResourceKind::data_flow, flow).name;
  Resource pipeline{.name = "dataflow/" + name, .properties = pipeline_around(name)};
  std::vector<std::string> assignments;
  for (const auto& parameter : parameters.items()) {
    assignments.push_back(parameter.key() + "=" + pipeline_expressions::to_text(parameter.value()));
    // The history keeps the parameters that a pipeline declares.
    pipeline.properties["parameters"][parameter.key()]["type"] = "string";
  }
  const GivenParameters given(assignments);
  refuse_unknown_parameters(workspace->factory, pipeline, given);
  return runner.start_unattended(
      {.workspace = with_drafts(*workspace, {Draft{ResourceKind::pipeline, pipeline.name, pipeline.properties}}),
       .pipeline = pipeline.name,
       .given = given});
}

Json activity_progress(History& history, const std::string& run_id, std::int64_t after, const Json& open) {
  // The run is read first: if it has ended, then so have all the activities that are read after it.
  const Json run = pipeline_run(history, run_id);
  constexpr std::string_view select =
      "SELECT number, id, path, name, type, status, started, ended, attempt, is_reused AS isReused, "
      "rows_read AS rowsRead, rows_written AS rowsWritten FROM activities "
      "WHERE run = (SELECT number FROM runs WHERE id = ?)";
  const auto id = run.at("runId").get<std::string>();
  HistoryDatabase& database = history.database();
  const Json::array_t changed =
      database.query(fmt::format("{} AND number IN (SELECT value FROM json_each(?)) AND ended IS NOT NULL", select),
                     {id, SqlValue(open)});
  const Json::array_t added = database.query(fmt::format("{} AND number > ? ORDER BY number LIMIT ?", select),
                                             {id, after, most_activities_at_once});
  return {
      {"run", run}, {"ended", changed}, {"added", added}, {"hasMore", std::ssize(added) == most_activities_at_once}};
}

Json activity_detail(History& history, const std::string& run_id, const std::string& id) {
  const Json::array_t found = find_activity_runs(history, run_id, {.filters = {{"ActivityRunId", {id}}}, .limit = 1});
  if (found.empty()) throw Error("unknown-run", "the run has no activity run `{}`", abbreviated(id));
  const Json& attempt = found.front();
  const auto laid_out = [](const Json& value) {
    return value.empty() ? "" : value.dump(2, ' ', false, Json::error_handler_t::replace);
  };
  const bool is_flow = equal_ignoring_case(text_property(attempt, "activityType"), "ExecuteDataFlow");
  const Json flow = is_flow ? property(attempt.at("output"), "runStatus") : Json();
  return {{"id", id},
          {"input", laid_out(attempt.at("input"))},
          {"output", laid_out(attempt.at("output"))},
          {"error", attempt.at("error")},
          {"steps", array_property(flow, "steps")},
          {"nullColumns", array_property(flow, "nullColumns")},
          {"warnings", array_property(flow, "warnings")},
          {"childRunId", history.child_run_id(history.run_record(run_id).group_id, id)}};
}

}  // namespace millrace::designer
