#include "pipelines/clock.h"

#include <algorithm>

namespace millrace {
namespace {

using namespace std::chrono_literals;

/// A signal handler can set a flag, but cannot wake a thread.
constexpr auto longest_nap = 100ms;

Instant real_now() { return pipeline_expressions::Timestamp::now().time; }

}  // namespace

RunClock::RunClock(std::optional<Instant> start, bool skips_waits)
    : skips_waits_(skips_waits), offset_(start ? *start - real_now() : Duration()) {}

Instant RunClock::now() const { return real_now() + offset_.load(); }

void RunClock::wait_until(Instant deadline, const Condition& is_done) { block(deadline, RealTime::max(), is_done); }

void RunClock::pause(std::chrono::milliseconds longest, const Condition& is_done) {
  block(Instant::max(), std::chrono::steady_clock::now() + longest, is_done);
}

void RunClock::block(Instant deadline, RealTime real_deadline, const Condition& is_done) {
  std::unique_lock lock(mutex_);
  const auto waiter = waiters_.emplace(waiters_.end(), deadline, is_done);
  if (skips_waits_) wake_or_jump();
  while (!is_over(*waiter) && std::chrono::steady_clock::now() < real_deadline) {
    const Instant time = now();
    const Duration nap = std::min<Instant>(deadline, time + longest_nap) - time;
    waiter->woken.wait_until(lock, std::min<RealTime>(real_deadline, std::chrono::steady_clock::now() + nap));
  }
  waiters_.erase(waiter);
}

void RunClock::wake_or_jump() {
  bool is_stuck = std::ssize(waiters_) >= threads_;
  Waiter* first = nullptr;
  for (Waiter& waiter : waiters_) {
    if (first == nullptr || waiter.deadline < first->deadline) first = &waiter;
    if (!is_over(waiter)) continue;
    is_stuck = false;
    waiter.woken.notify_one();
  }
  if (!skips_waits_ || !is_stuck || first->deadline == Instant::max()) return;
  offset_ = std::max(offset_.load(), first->deadline - real_now());
  first->woken.notify_one();
}

void RunClock::notify() { count_threads(0); }

void RunClock::count_threads(int change) {
  const std::scoped_lock lock(mutex_);
  threads_ += change;
  if (change <= 0) wake_or_jump();
}

TaskGroup::~TaskGroup() { wait(); }

void TaskGroup::spawn(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  workers_.remove_if([](const Worker& worker) { return worker.is_done.load(); });
  Worker& worker = workers_.emplace_back();
  const auto leave = [this, &worker] {
    --running_;
    clock_.count_threads(-1);
    worker.is_done = true;
  };
  ++running_;
  clock_.count_threads(1);
  try {
    worker.thread = std::jthread([this, leave, task = std::move(task)] {
      try {
        task();
      } catch (...) {
        const std::scoped_lock failure_lock(mutex_);
        if (!failure_) failure_ = std::current_exception();
      }
      leave();
    });
  } catch (const std::system_error& error) {
    leave();
    throw Error("limit", "cannot start another thread: {}", error.code().message())
        .hint("lower `batchCount` or `maxConcurrency`");
  }
}

void TaskGroup::wait() {
  if (running_ > 0) clock_.wait([&] { return running_ == 0; });
}

void TaskGroup::finish() {
  wait();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

bool sleep_for(RunClock& clock, Duration duration, const Stop& stop) {
  clock.wait_until(std::min(clock.now() + duration, stop.deadline()), [&] { return stop.requested(); });
  return !stop.requested();
}

}  // namespace millrace
