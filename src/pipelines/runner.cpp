#include "pipelines/runner.h"

#include "base/caught.h"
#include "pipelines/pipeline_run.h"

namespace millrace {
namespace {

constexpr std::chrono::milliseconds watch_interval{50};

}  // namespace

Runner::Runner(History& history, RunnerSettings settings)
    : settings_(std::move(settings)),
      history_(history),
      clock_(settings_.now, settings_.skips_waits),
      budget_(settings_.job.resources, clock_),
      interruption_(clock_, settings_.job.resources.cancellation),
      watchman_([this](const std::stop_token& end) { keep_watch(end); }) {}

Runner::~Runner() {
  stop_.request();
  clock_.notify();
}

std::shared_ptr<PipelineRun> Runner::start(RunRequest request) {
  auto run = std::make_shared<PipelineRun>(*this, std::move(request));
  const auto work = [this, run] {
    run->execute();
    const std::scoped_lock lock(mutex_);
    active_.erase(run->id());
    ++runs_ended_;
  };
  {
    const std::scoped_lock lock(mutex_);
    active_.emplace(run->id(), run);
  }
  try {
    runs_.spawn(work);
  } catch (const Error&) {
    // The run is in the history by now, so it must be given an end.
    run->stop().request();
    work();
    throw;
  }
  return run;
}

std::string Runner::start_unattended(RunRequest request) {
  request.is_unattended = true;
  request.rivals *= 2;
  return start(std::move(request))->id();
}

void Runner::wait_for(const PipelineRun& run) {
  clock_.wait([&] { return run.has_ended(); });
}

void Runner::cancel(const std::string& run_id, bool with_children) {
  history_.request_cancel(run_id, with_children);
  cancel_marked_runs();
}

void Runner::cancel_marked_runs() {
  const std::vector<std::string> ids = history_.runs_to_cancel();
  if (ids.empty()) return;
  const std::scoped_lock lock(mutex_);
  for (const std::string& id : ids) {
    if (const auto found = active_.find(id); found != active_.end()) found->second->stop().request();
  }
  clock_.notify();
}

std::weak_ptr<void> Runner::join_queue(const std::string& pipeline, const std::shared_ptr<void>& place,
                                       const std::function<void()>& record) {
  const std::scoped_lock lock(queue_mutex_);
  record();
  return std::exchange(last_in_queue_[pipeline], place);
}

std::shared_ptr<void> Runner::watch(const Stop& stop) {
  const std::scoped_lock lock(mutex_);
  watched_.insert(&stop);
  return {nullptr, [this, &stop](void* /*nothing*/) {
            const std::scoped_lock lock(mutex_);
            watched_.erase(&stop);
          }};
}

void Runner::keep_watch(const std::stop_token& end) {
  std::condition_variable_any never;
  std::unique_lock lock(mutex_);
  while (!never.wait_for(lock, end, watch_interval, [&] { return end.stop_requested(); })) {
    for (const Stop* stop : watched_) {
      if (stop->requested()) stop->request();
    }
    if (active_.empty()) continue;
    lock.unlock();
    try {
      cancel_marked_runs();
    } catch (const Error&) {
      settings_.on_diagnostic(caught_diagnostic());
    }
    lock.lock();
  }
}

}  // namespace millrace
