#include "cli/pipeline_support.h"

#include "pipelines/history/queries.h"
#include "server/callback.h"

namespace millrace {

RunnerSettings runner_settings(const FactoryRequest& request, const JobSettings& settings, Console& console) {
  RunnerSettings runner{
      .job = settings, .skips_waits = request.skips_waits, .listen_for_callback = listen_for_callback};
  if (!request.now.empty()) runner.now = time_argument(request.now, "--now", {});
  runner.on_diagnostic = [&console](const Diagnostic& diagnostic) { console.diagnostic(diagnostic); };
  runner.on_report = [&console](const JobReport& report) { console.losses(report); };
  return runner;
}

Instant time_argument(const std::string& text, std::string_view flag, Instant fallback) {
  try {
    return text.empty() ? fallback : instant_of(text, fmt::format("`{}`", flag));
  } catch (const Error& error) {
    throw Error("bad-call", "{}", error.what()).hint("{}", error.diagnostic().hint);
  }
}

Json run_with_activities(History& history, const std::string& run_id) {
  Json run = pipeline_run(history, run_id);
  run["activities"] = find_activity_runs(history, run_id);
  return run;
}

}  // namespace millrace
