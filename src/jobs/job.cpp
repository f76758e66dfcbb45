#include "jobs/job.h"

#include <algorithm>

#include "engine/file_sink.h"

namespace millrace {

ScanWatcher watcher_for(const JobSettings& settings, JobReport& report) {
  ScanWatcher watcher{.on_progress = [&](double done) { settings.on_progress("surveying", done); }};
  if (settings.skip_bad_files) {
    watcher.on_bad_file = [&](const Error& error) {
      if (std::ranges::count(report.skipped_files, error.diagnostic().file, &Diagnostic::file) > 0) return;
      report.skipped_files.push_back(error.as_warning());
    };
  }
  return watcher;
}

void run_and_publish(Plan plan, Staging& staging, SourceCleanup cleanup, const JobSettings& settings,
                     JobReport& report) {
  const Resources& resources = settings.resources;
  settings.on_plan(plan);
  if (settings.skip_bad_files) drop_bad_files(plan, watcher_for(settings, report), resources);
  const RunHooks hooks{
      .open_sink = [&](const Sink& sink) { return open_file_sink(sink, staging, resources); },
      .on_progress = [&](double done) { return settings.on_progress("running", done), true; },
  };
  report.counts = run_plan(plan, hooks, resources);
  publish(staging, std::move(cleanup), settings, report);
}

void publish(Staging& staging, SourceCleanup cleanup, const JobSettings& settings, JobReport& report) {
  settings.resources.cancellation->check();
  cleanup.check_against(staging.manifest());
  // A file that was left out has not been loaded.
  for (const Diagnostic& skipped : report.skipped_files) cleanup.spare(skipped.file);
  staging.commit(cleanup.empty() ? Durability::fast : Durability::durable,
                 [&] { std::ranges::move(cleanup.apply(), std::back_inserter(report.warnings)); });
}

}  // namespace millrace
