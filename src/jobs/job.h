#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/run.h"
#include "stores/source_cleanup.h"
#include "stores/staging.h"

namespace millrace {

class Cluster;
struct Rehearsal;

/// What every kind of job is given, and how it speaks while it runs.
struct JobSettings {
  Resources resources;
  bool skip_bad_files = false;
  /// The time that a flow's expressions take to be the present, if it is not the real one.
  std::optional<std::chrono::system_clock::time_point> now;
  /// `durable` for a job whose success is recorded so that it never runs again.
  Durability durability = Durability::fast;
  std::function<void(std::string_view phase, double done)> on_progress = [](std::string_view, double) {};
  std::function<void(const std::string& text)> on_note = [](const std::string&) {};
  /// Sees each plan before it runs, and may change it.
  std::function<void(Plan& plan)> on_plan = [](Plan&) {};
  /// Stands in for the stores of data flows. Null in a real run.
  std::shared_ptr<const Rehearsal> rehearsal;
  /// If set, plans run there.
  std::shared_ptr<Cluster> cluster;
};

struct JobReport {
  RunCounts counts;
  std::vector<Diagnostic> warnings;
  std::vector<Diagnostic> skipped_files;
  /// By name, the rows of each cache sink that has `output: true`.
  Json outputs = Json::object();
};

/// For the passes that come before the run. Bad files go into `report`, if they may be skipped.
ScanWatcher watcher_for(const JobSettings& settings, JobReport& report);

/// As `run_plan`, or on the cluster if the plan reads enough to be worth it. The sinks are opened on this machine.
RunCounts run_where_it_pays(const Plan& plan, const RunHooks& hooks, const JobSettings& settings);

/// Hands the rows of the plan's one sink to `handle` in order, until that returns false. Nothing is written.
RunCounts run_unwritten(Plan plan, const std::function<bool(const Batch&)>& handle, const JobSettings& settings,
                        JobReport& report);

/// Publishes the files in `staging`. Only then are sources moved or deleted.
void publish(Staging& staging, SourceCleanup cleanup, const JobSettings& settings, JobReport& report);

/// Runs the plan and publishes all its files, with any already in `staging`.
void run_and_publish(Plan plan, Staging& staging, SourceCleanup cleanup, const JobSettings& settings,
                     JobReport& report);

}  // namespace millrace
