#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>

#include "jobs/job.h"
#include "pipelines/budget.h"
#include "pipelines/clock.h"
#include "pipelines/history/history.h"
#include "pipelines/workspace.h"

namespace millrace {

class PipelineRun;

/// Listens at `address` for as long as `server` is held.
struct CallbackListener {
  std::string address;
  std::shared_ptr<void> server;
};

/// The functions are called from many threads, and never with a secret.
struct RunnerSettings {
  JobSettings job;
  std::optional<Instant> now;
  bool skips_waits = false;
  std::function<CallbackListener(std::function<void(Json body)> on_call)> listen_for_callback;
  /// A line for each attempt that ends; inside loops, only for those that fail.
  std::function<void(const std::string& line)> on_attempt = [](const std::string&) {};
  std::function<void(const Diagnostic& diagnostic)> on_diagnostic = [](const Diagnostic&) {};
  std::function<void(JobReport report)> on_report = [](const JobReport&) {};
};

/// A run to follow on from. The new one joins its group, and has its parameters and its trigger.
struct Recovery {
  std::string run_id;
  /// Whether what succeeded then is kept, unless something before it runs again.
  bool keeps_successes = true;
  /// An activity that runs again in any case.
  std::string start_activity;
};

struct RunRequest {
  std::shared_ptr<const Workspace> workspace;
  std::string pipeline;
  Json arguments = Json::object();
  /// `-p`, which comes before `arguments`.
  GivenParameters given;
  Invoker invoker;
  std::optional<Instant> trigger_time;
  std::optional<Recovery> recovery;
  /// The pipelines that led to this one, outermost first.
  std::vector<std::string> callers;
  /// How many runs may be going on beside each other, this one included.
  int rivals = 1;
  /// Of its output. A window that a power cut had left marked as done, but with no files, would never run again.
  Durability durability = Durability::fast;
  /// Nobody waits for it, so it says how it ended.
  bool is_unattended = false;
};

/// Runs pipelines for one command. They share its clock, threads, memory and history.
class Runner {
 public:
  Runner(History& history, RunnerSettings settings);
  /// Cancels the runs that are left, and waits for them.
  ~Runner();
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  /// Fails, and records nothing, if the run cannot begin.
  std::shared_ptr<PipelineRun> start(RunRequest request);
  /// For a run that nobody waits for, beside others that may come at any time. Its end is announced.
  std::string start_unattended(RunRequest request);
  void wait_for(const PipelineRun& run);
  void wait_for_all() { runs_.finish(); }
  /// The run may be another process's.
  void cancel(const std::string& run_id, bool with_children);

  /// Gives the place of the run ahead. `record` is called in the queue's order, which so is the history's too.
  std::weak_ptr<void> join_queue(const std::string& pipeline, const std::shared_ptr<void>& place,
                                 const std::function<void()>& record);

  /// Keeps the token of `stop` up to date for as long as the result is held.
  std::shared_ptr<void> watch(const Stop& stop);

  const RunnerSettings& settings() const { return settings_; }
  History& history() { return history_; }
  RunClock& clock() { return clock_; }
  Budget& budget() { return budget_; }
  const Stop& stop() const { return stop_; }
  /// Changes whenever a run ends.
  std::int64_t runs_ended() const { return runs_ended_; }

 private:
  void keep_watch(const std::stop_token& end);
  void cancel_marked_runs();

  RunnerSettings settings_;
  History& history_;
  RunClock clock_;
  Budget budget_;
  Stop interruption_;
  Stop stop_{&interruption_};
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<PipelineRun>> active_;
  std::set<const Stop*> watched_;
  std::mutex queue_mutex_;
  std::map<std::string, std::weak_ptr<void>> last_in_queue_;
  std::atomic<std::int64_t> runs_ended_{0};
  std::jthread watchman_;
  TaskGroup runs_{clock_};
};

}  // namespace millrace
