#include "pipelines/triggers/window_runner.h"

#include <algorithm>

#include "base/caught.h"
#include "pipelines/pipeline_run.h"

namespace millrace {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t most_windows = 2'000'000;
constexpr Duration longest_wait = std::chrono::days(7);
/// While windows run here, the search for another that can start gives up after this many that cannot.
constexpr int lookahead = 100;
/// For what other processes do. Windows that end in this one wake it at once.
constexpr auto poll_while_catching_up = 50ms;
constexpr auto poll_while_following = 500ms;

bool is_open(const std::string& status) { return status == run_status::waiting || status == run_status::running; }

}  // namespace

WindowRunner::WindowRunner(Runner& runner, TriggerSource current_trigger, WindowRange range)
    : runner_(runner),
      current_trigger_(std::move(current_trigger)),
      trigger_(current_trigger_()),
      series_(trigger_.parsed<WindowSeries>()),
      log_(trigger_.log(runner.history())),
      until_(range.until),
      first_(series_.cadence.index_at(range.from - Duration(1)) + 1),
      next_(first_) {
  trigger_.check_pipelines();
  for (const WindowDependency& dependency : series_.dependencies) {
    const Trigger upstream = dependency.trigger.empty() ? trigger_ : trigger_.sibling(dependency.trigger);
    upstreams_.push_back(
        {upstream.name(), upstream.parsed<WindowSeries>().cadence, dependency, upstream.log(runner.history())});
  }
  if (due_end() - first_ > most_windows) {
    throw trigger_.error(fmt::format("has {} windows due, and the limit is {}", due_end() - first_, most_windows))
        .hint("check its `startTime`, or backfill it in parts with `--from` and `--until`");
  }
}

TimeWindow WindowRunner::span(std::int64_t first, std::int64_t end) const {
  return {series_.cadence.at(first), series_.cadence.at(end)};
}

std::int64_t WindowRunner::due_end() const {
  return std::max(next_, series_.due_by(std::min(until_, runner_.clock().now())));
}

void WindowRunner::reopen(bool also_succeeded) { log_.reopen(span(first_, due_end()), also_succeeded); }

std::int64_t WindowRunner::announce_due() {
  add_due();
  runner_.settings().job.on_note(fmt::format("{}: {} {} due", trigger_.name(), pending_.size(),
                                             pending_.size() == 1 ? "window is" : "windows are"));
  return std::ssize(pending_);
}

void WindowRunner::add_due() {
  const std::int64_t end = due_end();
  if (end == next_) return;
  const auto known = log_.windows(span(next_, end));
  const Instant now = runner_.clock().now();
  for (; next_ < end; ++next_) {
    const auto found = known.find(series_.at(next_));
    if (found == known.end() || is_open(found->second)) pending_.push_back({next_, now});
  }
}

std::optional<WindowRunner::Obstacle> WindowRunner::obstacle_to(TimeWindow window) {
  for (Upstream& upstream : upstreams_) {
    const Cadence& cadence = upstream.cadence;
    const bool is_own = upstream.name == trigger_.name();
    const Instant from = window.start + upstream.dependency.offset;
    Instant to = from + upstream.dependency.size.value_or(window.end - window.start);
    // Months differ in length, so a window's own offset can reach into itself.
    if (is_own) to = std::min(to, window.start);
    const std::int64_t first = std::max<std::int64_t>(0, cadence.index_at(from));
    const std::int64_t end = cadence.index_at(to - Duration(1)) + 1;
    const auto known = upstream.log.windows({cadence.at(first), cadence.at(end)});
    for (std::int64_t index = first; index < end; ++index) {
      const auto found = known.find({cadence.at(index), cadence.at(index + 1)});
      if (found != known.end() && found->second == run_status::succeeded) continue;
      return Obstacle{fmt::format("waits for the window of `{}` at {}", upstream.name, short_text(cadence.at(index))),
                      found != known.end() && found->second == run_status::running, is_own};
    }
  }
  return std::nullopt;
}

bool WindowRunner::start_ready(TaskGroup& tasks, const Stop& stop) {
  const int rivals = static_cast<int>(std::min(series_.most_running, std::ssize(pending_) + started_ - ended_));
  bool waits_for_others = false;
  int passed_over = 0;
  for (auto pending = pending_.begin(); pending != pending_.end() && !stop.requested();) {
    const std::int64_t running = started_ - ended_;
    if (running >= series_.most_running || (running > 0 && passed_over > lookahead)) break;
    const std::int64_t index = pending->index;
    const TimeWindow window = series_.at(index);
    const Instant now = runner_.clock().now();
    const std::optional<Obstacle> obstacle = obstacle_to(window);
    if (obstacle && (!is_following_ || now - pending->since < longest_wait)) {
      waits_for_others = waits_for_others || obstacle->is_running;
      // In a chain, the rest wait for this one.
      if (obstacle->is_running && obstacle->is_own) break;
      ++passed_over;
      ++pending;
      continue;
    }
    const Firing firing = trigger_.firing(series_.occasion(index), now);
    const WindowClaim claim = log_.claim(window, series_.most_running, firing);
    if (claim == WindowClaim::no_room) return true;
    if (claim == WindowClaim::taken) {
      waits_for_others = true;
      ++pending;
      continue;
    }
    pending = pending_.erase(pending);
    if (claim == WindowClaim::ended) continue;
    if (obstacle) {
      finish({window, std::string(run_status::failed), {}, "after seven days it still " + obstacle->description},
             firing);
      continue;
    }
    ++started_;
    tasks.spawn([this, index, firing, rivals] {
      const std::shared_ptr<void> count_end(nullptr, [this](void* /*nothing*/) { ++ended_; });
      run_window(index, firing, is_following_ ? std::max(rivals, 2) : rivals);
    });
  }
  return waits_for_others;
}

void WindowRunner::run(const Stop& stop, bool follows) {
  is_following_ = follows;
  RunClock& clock = runner_.clock();
  TaskGroup tasks(clock);
  add_due();
  while (!stop.requested()) {
    const std::int64_t ended = ended_;
    if (follows) add_due();
    runner_.history().recover();
    const bool waits_for_others = start_ready(tasks, stop);
    if (!follows && !waits_for_others && started_ == ended) break;
    clock.pause(follows ? poll_while_following : poll_while_catching_up,
                [&] { return ended_ != ended || stop.requested(); });
  }
  tasks.finish();
}

void WindowRunner::run_window(std::int64_t index, const Firing& firing, int rivals) {
  WindowOutcome outcome{series_.at(index)};
  for (std::int64_t attempt = 0;; ++attempt) {
    std::optional<Diagnostic> cause;
    try {
      RunRequest request = current_trigger_().requests(series_.occasion(index), firing).front();
      request.rivals = rivals;
      request.durability = Durability::durable;
      const std::shared_ptr<PipelineRun> run = runner_.start(std::move(request));
      runner_.wait_for(*run);
      outcome.run_id = run->id();
      outcome.status = run->status();
      outcome.message = run->failure() ? run->failure()->summary() : "";
      if (run->status() == run_status::failed) cause = run->failure()->cause;
    } catch (const std::exception&) {
      cause = trigger_.workspace().connections.secrets().redact(caught_diagnostic());
      outcome.status = run_status::failed;
      outcome.message = cause->message;
    }
    if (!cause) break;
    cause->notes.push_back(fmt::format("in the window at {}, try {} of {}", short_text(outcome.window.start),
                                       attempt + 1, series_.retries + 1));
    runner_.settings().on_diagnostic(*cause);
    if (attempt == series_.retries || !sleep_for(runner_.clock(), series_.retry_delay, runner_.stop())) break;
    if (log_.is_cancelled(firing.id)) outcome.status = run_status::cancelled;
    if (outcome.status == run_status::cancelled) break;
  }
  // Stopping the process gives up on no window.
  if (outcome.status != run_status::succeeded && runner_.stop().requested()) outcome.status = run_status::waiting;
  finish(outcome, firing);
}

void WindowRunner::finish(const WindowOutcome& outcome, const Firing& firing) {
  if (outcome.status != run_status::succeeded) log_.release(firing.id, outcome.status, outcome.message);
  runner_.settings().job.on_note(fmt::format("{} {} to {}: {}", trigger_.name(), short_text(outcome.window.start),
                                             short_text(outcome.window.end), outcome.status));
  const std::scoped_lock lock(mutex_);
  if (!is_following_) ran_[outcome.window] = outcome;
}

std::vector<WindowOutcome> WindowRunner::outcomes() {
  const auto known = log_.windows(span(first_, next_));
  std::vector<WindowOutcome> outcomes;
  for (std::int64_t index = first_; index < next_; ++index) {
    const TimeWindow window = series_.at(index);
    WindowOutcome& outcome = outcomes.emplace_back(ran_.contains(window) ? ran_.at(window) : WindowOutcome{window});
    outcome.status = known.contains(window) ? known.at(window) : run_status::waiting;
    if (outcome.status != run_status::waiting) continue;
    if (const auto obstacle = obstacle_to(window)) outcome.message = obstacle->description;
  }
  return outcomes;
}

}  // namespace millrace
