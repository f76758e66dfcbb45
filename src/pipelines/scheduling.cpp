// The part of `PipelineRun` that decides which activities run, when, and how often.

#include <algorithm>

#include "pipeline_expressions/guid.h"
#include "pipelines/attempt.h"
#include "pipelines/pipeline_run.h"

namespace millrace {
namespace {

/// The state of one list's activities. Tasks each write their own ending, then publish it.
class ListProgress {
 public:
  explicit ListProgress(const ActivityList& activities) : activities_(activities), states_(activities.size()) {}

  std::size_t ended() const { return ended_; }

  /// The activities whose upstreams have all ended. Each is given once.
  std::vector<std::size_t> take_ready() {
    std::vector<std::size_t> ready;
    const auto has_ended = [&](const Dependency& dependency) { return states_[dependency.upstream].has_ended.load(); };
    for (std::size_t index = 0; index < states_.size(); ++index) {
      if (states_[index].is_taken || !std::ranges::all_of(activities_[index].dependencies, has_ended)) continue;
      states_[index].is_taken = true;
      ready.push_back(index);
    }
    return ready;
  }

  void end(std::size_t index, ActivityEnding ending) {
    states_[index].ending = std::move(ending);
    states_[index].has_ended = true;
    ++ended_;
  }

  bool is_met(const Activity& activity) const {
    return std::ranges::all_of(activity.dependencies, [&](const Dependency& dependency) {
      const ActivityEnding& upstream = states_[dependency.upstream].ending;
      const std::set<Verdict>& met_by = dependency.met_by;
      if (!upstream.skips_dependents) return met_by.contains(upstream.verdict);
      return met_by.contains(Verdict::skipped) ||
             (met_by.contains(Verdict::succeeded) && met_by.contains(Verdict::failed));
    });
  }

  bool follows_something_new(const Activity& activity) const {
    return std::ranges::any_of(activity.dependencies, [&](const Dependency& dependency) {
      return states_[dependency.upstream].ending.is_new;
    });
  }

  /// The leaves decide, and a skipped activity passes the question on to those it depends on.
  std::optional<ActivityFailure> deciding_failure() const {
    std::optional<ActivityFailure> first;
    std::vector<bool> is_asked(states_.size());
    for (std::size_t index = states_.size(); index-- > 0;) {
      if (!activities_[index].is_leaf && !is_asked[index]) continue;
      const ActivityEnding& ending = states_[index].ending;
      if (ending.failure) first = ending.failure;
      if (ending.verdict != Verdict::skipped) continue;
      for (const Dependency& dependency : activities_[index].dependencies) is_asked[dependency.upstream] = true;
    }
    return first;
  }

 private:
  struct State {
    bool is_taken = false;
    std::atomic<bool> has_ended{false};
    ActivityEnding ending;
  };

  const ActivityList& activities_;
  std::vector<State> states_;
  std::atomic<std::size_t> ended_{0};
};

ActivityEnding failed_ending(const Activity& activity, const Error& error) {
  const Diagnostic& cause = error.diagnostic();
  return {Verdict::failed, ActivityFailure{cause.code, cause.message, activity.name, cause}};
}

}  // namespace

ListPlace ListPlace::shared_by(std::size_t count) const {
  constexpr std::size_t more_than_any_threads = 4096;
  ListPlace place = *this;
  place.rivals = static_cast<int>(std::clamp<std::size_t>(rivals * count, 1, more_than_any_threads));
  return place;
}

std::optional<ActivityFailure> PipelineRun::run_list(const ActivityList& activities, const ListPlace& place) {
  ListProgress progress(activities);
  std::atomic<bool> is_broken{false};
  const auto run = [&](std::size_t index, ListPlace own_place) {
    const Activity& activity = activities[index];
    const bool follows_new = progress.follows_something_new(activity);
    own_place.may_reuse = place.may_reuse && !follows_new;
    ActivityEnding ending = run_activity(activity, own_place);
    ending.is_new = ending.is_new || follows_new;
    progress.end(index, std::move(ending));
  };
  TaskGroup tasks(runner_.clock());
  std::size_t taken = 0;
  for (std::size_t ended = 0; ended < activities.size() && !is_broken; ended = progress.ended()) {
    std::vector<std::size_t> ready = progress.take_ready();
    taken += ready.size();
    std::erase_if(ready, [&](std::size_t index) {
      if (progress.is_met(activities[index])) return false;
      if (!place.stop->requested()) pass_over(activities[index], place, run_status::skipped);
      progress.end(index, {.is_new = progress.follows_something_new(activities[index])});
      return true;
    });
    const std::size_t unended = taken - progress.ended();
    // A chain needs no thread but this one. What another has just set free must not wait behind it, though.
    if (ready.size() == 1 && taken - ended == 1) {
      run(ready.front(), place);
      continue;
    }
    for (const std::size_t index : ready) {
      tasks.spawn([&, index, unended] {
        try {
          run(index, place.shared_by(unended));
        } catch (...) {
          is_broken = true;
          throw;
        }
      });
    }
    runner_.clock().wait([&] { return progress.ended() != ended || is_broken; });
  }
  tasks.finish();
  return progress.deciding_failure();
}

ActivityEnding PipelineRun::run_activity(const Activity& activity, const ListPlace& place) {
  if (place.stop->requested()) return failed_ending(activity, Error("cancelled", "the run was cancelled"));
  if (activity.inactive_as) {
    pass_over(activity, place, run_status::inactive);
    if (activity.inactive_as != Verdict::failed) return {*activity.inactive_as};
    return failed_ending(activity,
                         Error("inactive", "the activity `{}` is inactive, and marked as failed", activity.name)
                             .in_file(definition_.resource->file));
  }
  const std::string path = place.path + activity.name;
  if (place.may_reuse && take_over(path, place)) return {Verdict::succeeded};
  ActivityEnding ending = run_with_retries(activity, place);
  ending.is_new = !earlier_.succeeded(path);
  return ending;
}

ActivityEnding PipelineRun::run_with_retries(const Activity& activity, const ListPlace& place) {
  for (std::int64_t number = 0;; ++number) {
    std::optional<Duration> delay;
    ActivityEnding ending = ActivityAttempt(*this, activity, place, number).execute(delay);
    if (!delay || !sleep_for(runner_.clock(), *delay, *place.stop)) return ending;
  }
}

void PipelineRun::pass_over(const Activity& activity, const ListPlace& place, std::string_view status) {
  History& history = runner_.history();
  const Instant now = runner_.clock().now();
  const AttemptRecord attempt{pipeline_expressions::random_guid(), place.path + activity.name, activity.name,
                              activity.type};
  history.end_attempt(history.add_attempt(number_, attempt, now), {status}, now);
  set_result(*place.scope, {attempt.id, activity.name, activity.type, std::string(status), now, now});
}

bool PipelineRun::take_over(const std::string& path, const ListPlace& place) {
  const std::vector<const EarlierRun::Attempt*> attempts = earlier_.success_at(path);
  for (const EarlierRun::Attempt* attempt : attempts) {
    runner_.history().reuse_attempt(number_, attempt->number);
    set_result(*place.scope, *attempt);
    if (attempt->status != run_status::succeeded || !PipelineVariables::are_changed_by(attempt->type)) continue;
    const std::scoped_lock lock(mutex_);
    variables_.apply(attempt->type, attempt->input);
  }
  return !attempts.empty();
}

}  // namespace millrace
