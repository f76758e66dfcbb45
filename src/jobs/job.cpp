#include "jobs/job.h"

#include <algorithm>

#include "cluster/cluster_run.h"
#include "cluster/surveys.h"
#include "engine/file_sink.h"
#include "engine/handing_writer.h"

namespace millrace {
namespace {

RunCounts run(Plan plan, const decltype(RunHooks::open_sink)& open_sink, Staging* staging, const bool& goes_on,
              const JobSettings& settings, JobReport& report) {
  settings.on_plan(plan);
  if (settings.skip_bad_files) drop_bad_files(plan, watcher_for(settings, report), settings.resources);
  const auto on_progress = [&](double done) { return settings.on_progress("running", done), goes_on; };
  const RunHooks hooks{open_sink, on_progress, settings.on_note};
  return settings.cluster ? run_on_cluster(plan, *settings.cluster, hooks, staging, settings.resources)
                          : run_plan(plan, hooks, settings.resources);
}

}  // namespace

ScanWatcher watcher_for(const JobSettings& settings, JobReport& report) {
  ScanWatcher watcher{.on_progress = [&](double done) { settings.on_progress("surveying", done); }};
  if (settings.skip_bad_files) {
    watcher.on_bad_file = [&](const Error& error) {
      if (std::ranges::count(report.skipped_files, error.diagnostic().file, &Diagnostic::file) > 0) return;
      report.skipped_files.push_back(error.as_warning());
    };
  }
  if (settings.cluster) watcher.host = surveys_on(settings.cluster, settings.resources);
  return watcher;
}

RunCounts run_where_it_pays(const Plan& plan, const RunHooks& hooks, const JobSettings& settings) {
  return settings.cluster && is_worth_a_cluster(plan, settings.resources)
             ? run_on_cluster(plan, *settings.cluster, hooks, nullptr, settings.resources)
             : run_plan(plan, hooks, settings.resources);
}

RunCounts run_unwritten(Plan plan, const std::function<bool(const Batch&)>& handle, const JobSettings& settings,
                        JobReport& report) {
  bool goes_on = true;
  const auto open_sink = [&](const Sink& /*sink*/) {
    return handing_writer([&](const Batch& batch) { goes_on = goes_on && handle(batch); });
  };
  return run(std::move(plan), open_sink, nullptr, goes_on, settings, report);
}

void run_and_publish(Plan plan, Staging& staging, SourceCleanup cleanup, const JobSettings& settings,
                     JobReport& report) {
  const Resources& resources = settings.resources;
  const auto open_sink = [&](const Sink& sink) {
    return sink.destination ? sink.destination->open(sink, staging, resources)
                            : open_file_sink(sink, staging, resources);
  };
  report.counts = run(std::move(plan), open_sink, &staging, true, settings, report);
  publish(staging, std::move(cleanup), settings, report);
}

void publish(Staging& staging, SourceCleanup cleanup, const JobSettings& settings, JobReport& report) {
  settings.resources.cancellation->check();
  cleanup.check_against(staging.manifest());
  // A file that was left out has not been loaded.
  for (const Diagnostic& skipped : report.skipped_files) cleanup.spare(skipped.file);
  staging.commit(cleanup.empty() ? settings.durability : Durability::durable,
                 [&] { std::ranges::move(cleanup.apply(), std::back_inserter(report.warnings)); });
  std::ranges::move(staging.warnings(), std::back_inserter(report.warnings));
}

}  // namespace millrace
