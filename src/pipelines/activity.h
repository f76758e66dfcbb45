#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "jobs/flow_job.h"
#include "pipelines/times.h"

namespace millrace {

/// An `Error` with this code gives its activity the status `TimedOut`.
constexpr std::string_view timed_out_code = "timed-out";

/// One attempt at one activity, as the code of its type sees it. It is used from one thread.
class ActivityRun {
 public:
  ActivityRun() = default;
  ActivityRun(const ActivityRun&) = delete;
  ActivityRun& operator=(const ActivityRun&) = delete;
  virtual ~ActivityRun() = default;

  virtual const std::string& name() const = 0;
  /// The activity run's id.
  virtual const std::string& id() const = 0;
  /// As written, with `typeProperties`, `inputs`, `linkedServiceName` and the rest.
  virtual const Json& definition() const = 0;

  /// `part` of the definition, with its expressions evaluated.
  virtual Json evaluate(const Json& part) = 0;
  /// One of `typeProperties`, evaluated; null if it is absent. The history shows what was asked for as the input.
  virtual Json setting(std::string_view name) = 0;

  virtual const FactoryContext& factory() = 0;
  /// For work on data. The first call waits for a share of the threads and memory, and the attempt keeps it.
  virtual const JobSettings& job_settings() = 0;
  /// Requested when the run is cancelled or the policy's timeout passes. `check()` is all that an activity need do.
  virtual const Cancellation& cancellation() const = 0;

  /// By the run's clock, which `--now` sets and `--skip-waits` moves.
  virtual Instant now() const = 0;
  /// Fails as soon as the attempt is cancelled.
  virtual void sleep(Duration duration) = 0;

  /// An address on this machine that takes one POST of JSON, for as long as the attempt lasts.
  virtual std::string callback_address() = 0;
  /// The body that was posted there; nothing if none came in time.
  virtual std::optional<Json> await_callback(Duration timeout) = 0;

  virtual void warn(Diagnostic warning) = 0;
  /// Row counts, warnings and the values that became null, for the history and the run's summary.
  virtual void report(JobReport report) = 0;
  /// Keeps this text out of the history, messages and API replies from now on.
  virtual void add_secret(const std::string& secret) = 0;
  /// The activity succeeds, but those that need its success are skipped.
  virtual void skip_dependents() = 0;
  /// The output to record if the attempt goes on to fail.
  virtual void set_output_on_failure(Json output) = 0;
};

struct ActivityType {
  std::string_view name;
  /// Gives the output, in Data Factory's shape. It fails by throwing an `Error`, whose code becomes `errorCode`; the
  /// scheduler adds the pipeline, the activity and their file, and applies the policy.
  std::function<Json(ActivityRun&)> run;
};

/// Names ignore case. Null for a type that millrace cannot run.
const ActivityType* find_activity_type(std::string_view name);

}  // namespace millrace
