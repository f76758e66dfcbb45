#include <fmt/ranges.h>

#include "factory/flow_definition.h"
#include "factory/json_access.h"
#include "pipelines/activities/activities.h"
#include "pipelines/activities/setting_values.h"
#include "script/parser.h"

namespace millrace {
namespace {

std::string script_string(std::string_view text) {
  std::string literal = "'";
  for (const char symbol : text) {
    if (symbol == '\'' || symbol == '\\') literal += '\\';
    literal += symbol;
  }
  return literal + "'";
}

std::string script_literal(const Json& value) {
  if (value.is_null()) return "null()";
  if (value.is_string()) return script_string(value.get_ref<const std::string&>());
  if (value.is_boolean()) return value.dump() + "()";
  if (value.is_number()) return value.dump();
  std::vector<std::string> members;
  for (const auto& member : value.items()) {
    members.push_back((value.is_object() ? script_string(member.key()) + " -> " : "") + script_literal(member.value()));
  }
  return fmt::format("[{}]", fmt::join(members, ", "));
}

FlowCall call_of(ActivityRun& run) {
  const Json reference = run.setting("dataflow");
  FlowCall call{.activity = run.name(),
                .flow = text_property(reference, "referenceName"),
                .dataset_parameters = object_property(reference, "datasetParameters")};
  if (call.flow.empty()) throw Error("bad-definition", "the activity `{}` names no data flow", call.activity);
  call.checkpoint_key = text_property(run.setting("continuationSettings"), "customizedCheckpointKey");
  if (call.checkpoint_key.empty()) {
    call.checkpoint_key = fmt::format("{}/{}", run.evaluate("@pipeline().Pipeline").get<std::string>(), call.activity);
  }
  for (const auto& [name, value] : object_property(reference, "parameters")) {
    call.parameters[name] = value.is_string() ? value.get<std::string>() : script_literal(value);
  }
  return call;
}

/// In the order of the script, and then those that it does not name, such as a flowlet's.
Json steps_json(const FlowDefinition& flow, std::map<std::string, StepFigures> steps) {
  Json listed = Json::array();
  const auto list = [&](const std::string& name, const StepFigures& figures) {
    listed.push_back({{"name", name}, {"rows", figures.rows}, {"seconds", figures.seconds}});
  };
  const script::Script parsed = script::parse_script(flow.script);
  for (const script::Statement& statement : parsed.statements) {
    if (const auto step = steps.extract(statement.name.text)) list(step.key(), step.mapped());
  }
  for (const auto& [name, figures] : steps) list(name, figures);
  return listed;
}

Json execute_data_flow(ActivityRun& run) {
  const FlowCall call = call_of(run);
  const bool is_first_row_only = flag_property(run.setting("cacheSinks"), "firstRowOnly", false);
  if (flag_setting(run, "continueOnError", false)) {
    run.warn(Error("differs", "`continueOnError` has no effect: if one sink fails, none is published")
                 .note("Data Factory would go on to write the other sinks")
                 .hint("put sinks that must not depend on each other in separate data flows")
                 .as_departure());
  }
  const JobSettings& settings = run.job_settings();
  const Instant start = run.now();
  JobReport report = run_flow(run.factory(), call, settings);
  const auto milliseconds = std::chrono::floor<std::chrono::milliseconds>(run.now() - start).count();
  Json sources = Json::object();
  for (const auto& [name, rows] : report.counts.sources) sources[name]["rowsRead"] = rows;
  Json metrics = Json::object();
  for (const auto& [name, rows] : report.counts.sinks) {
    // Pipelines test for a sink that wrote nothing with `contains`.
    if (rows > 0) metrics[name] = {{"rowsWritten", rows}, {"sinkProcessingTime", milliseconds}, {"sources", sources}};
  }
  Json status{{"metrics", metrics},
              {"steps", steps_json(load_flow(run.factory().factory, call.flow), report.counts.steps)}};
  for (const auto& [column, loss] : report.counts.losses) {
    status["nullColumns"].push_back(
        {{"column", column}, {"values", loss.lost}, {"first", loss.first_lost}, {"file", loss.first_lost_in}});
  }
  for (const auto* list : {&report.warnings, &report.skipped_files}) {
    for (const Diagnostic& warning : *list) status["warnings"].push_back(warning.message);
  }
  for (auto& [name, rows] : report.outputs.get_ref<Json::object_t&>()) {
    if (is_first_row_only && rows.size() > 1) rows.erase(rows.begin() + 1, rows.end());
    status["output"][name] = {{"count", rows.size()}, {"value", std::exchange(rows, {})}};
  }
  run.report(std::move(report));
  return {{"runStatus", std::move(status)}};
}

}  // namespace

std::vector<ActivityType> data_flow_activities() { return {{"ExecuteDataFlow", execute_data_flow}}; }

}  // namespace millrace
