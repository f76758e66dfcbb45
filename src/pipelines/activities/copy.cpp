#include "factory/json_access.h"
#include "jobs/copy/copy_job.h"
#include "pipelines/activities/activities.h"
#include "pipelines/activities/setting_values.h"

namespace millrace {
namespace {

Json first_reference(ActivityRun& run, std::string_view list) {
  const Json::array_t& references = array_property(run.definition(), list);
  if (references.empty()) throw Error("bad-definition", "the Copy has no `{}`", list);
  return run.evaluate(references.front());
}

std::string store_type(const FactoryContext& context, const Json& dataset) {
  const Resource& resource = context.factory.get(ResourceKind::dataset, Reference::from_json(dataset)->name);
  const Resource* service = context.factory.find(
      ResourceKind::linked_service, text_property(property(resource.properties, "linkedServiceName"), "referenceName"));
  return service == nullptr ? "" : service->type();
}

Json copy_output(const CopyResult& result, double seconds) {
  Json output = {{"dataRead", result.bytes_read},
                 {"dataWritten", result.bytes_written},
                 {"filesRead", result.files_read},
                 {"filesWritten", result.files_written}};
  if (result.files_skipped) output["filesSkipped"] = *result.files_skipped;
  output.update({{"sourcePeakConnections", 1}, {"sinkPeakConnections", 1}});
  if (result.rows_copied) {
    output["rowsRead"] = *result.rows_copied + result.rows_skipped.value_or(0);
    output["rowsCopied"] = *result.rows_copied;
  }
  if (result.rows_skipped) output["rowsSkipped"] = *result.rows_skipped;
  output["copyDuration"] = std::llround(seconds);
  output["throughput"] = std::round(static_cast<double>(result.bytes_read) / std::max(seconds, 0.001)) / 1000;
  if (!result.log_path.empty()) output["logFilePath"] = result.log_path;
  output.update({{"errors", Json::array()},
                 {"effectiveIntegrationRuntime", integration_runtime},
                 {"usedDataIntegrationUnits", 1},
                 {"usedParallelCopies", 1}});
  return output;
}

Json copy(ActivityRun& run) {
  CopyRequest request{run.name(), run.id(), first_reference(run, "inputs"), first_reference(run, "outputs")};
  for (const auto& [name, written] : object_property(run.definition(), "typeProperties")) {
    request.settings[name] = run.setting(name);
  }
  const JobSettings& settings = run.job_settings();
  const Instant start = run.now();
  CopyResult result = run_copy(request, run.factory(), settings);
  Json output = copy_output(result, std::chrono::duration<double>(run.now() - start).count());
  const Json details = {{"source", {{"type", store_type(run.factory(), request.input)}}},
                        {"sink", {{"type", store_type(run.factory(), request.output)}}},
                        {"status", "Succeeded"},
                        {"start", precise_text(start)},
                        {"duration", output["copyDuration"]}};
  output["executionDetails"] = Json::array({details});
  run.report(std::move(result.report));
  return output;
}

Json lookup(ActivityRun& run) {
  const bool first_only = flag_setting(run, "firstRowOnly", true);
  const Json dataset = run.setting("dataset");
  const Json source = run.setting("source");
  JobReport report;
  Json rows = look_up_rows(dataset, source, first_only, run.factory(), run.job_settings(), report);
  for (Diagnostic& warning : report.warnings) run.warn(std::move(warning));
  Json output;
  if (!first_only) {
    output["count"] = rows.size();
    output["value"] = std::move(rows);
  } else if (!rows.empty()) {
    output["firstRow"] = std::move(rows[0]);
  }
  output["effectiveIntegrationRuntime"] = integration_runtime;
  return output;
}

}  // namespace

std::vector<ActivityType> copy_activities() { return {{"Copy", copy}, {"Lookup", lookup}}; }

}  // namespace millrace
