#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/conform.h"
#include "plan/plan.h"

namespace millrace {

struct RowCount {
  std::string name;
  std::int64_t rows = 0;
};

struct StepFigures {
  std::int64_t rows = 0;  ///< That it gave.
  /// Summed over threads. A source's is what its stages took, less the time in the other steps.
  double seconds = 0;
  std::int64_t spilled_bytes = 0;
};

struct RunCounts {
  std::vector<RowCount> sources;
  std::vector<RowCount> sinks;
  /// The source columns in which values became null, with the source's name.
  std::vector<std::pair<std::string, Conversions>> losses;
  /// By the step's name.
  std::map<std::string, StepFigures> steps;

  /// Adds one whole pass over a source. Fails if a column's format was wrong.
  void add_source(const std::string& name, std::int64_t records, const ConversionTally& tally);

  /// Takes what another pass has counted and this one has not.
  void add_missing(const RunCounts& other);
};

struct RunHooks {
  std::function<std::unique_ptr<TableWriter>(const Sink& sink)> open_sink;
  /// Told the share of the run that is done. The run ends early, and well, if it returns false.
  std::function<bool(double done)> on_progress;
  std::function<void(const std::string& text)> on_trace = [](const std::string&) {};
  /// If set, it is told of each pass over a source in place of the counts, since the pass is a part of a larger one.
  std::function<void(std::int64_t records, const ConversionTally& tally)> on_source;
};

/// Runs the stages and finishes every sink's writer. What they wrote is still to be committed.
RunCounts run_plan(const Plan& plan, const RunHooks& hooks, const Resources& resources);

/// Reads each source without writing, and takes out of the plan the files that fail.
void drop_bad_files(Plan& plan, const ScanWatcher& watcher, const Resources& resources);

}  // namespace millrace
