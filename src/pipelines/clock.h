#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "base/cancellation.h"
#include "pipelines/times.h"

namespace millrace {

/// The time of runs, and the one place where their threads wait. So it can tell when all of them are waiting, and,
/// with `--skip-waits`, jump to the first moment at which one would wake. Things then happen in their usual order.
///
/// The threads that may wait are the one that made the clock and those of its `TaskGroup`s.
class RunClock {
 public:
  /// Called under the clock's lock and from any waiting thread, so it should only read atomics.
  using Condition = std::function<bool()>;

  RunClock(std::optional<Instant> start, bool skips_waits);

  Instant now() const;
  bool skips_waits() const { return skips_waits_; }

  void wait(const Condition& is_done) { wait_until(Instant::max(), is_done); }
  void wait_until(Instant deadline, const Condition& is_done);
  /// For at most this much real time, which is never skipped: another process or a person is to act.
  void pause(std::chrono::milliseconds longest, const Condition& is_done);
  /// To be called when a condition may have changed.
  void notify();

 private:
  friend class TaskGroup;
  using RealTime = std::chrono::steady_clock::time_point;
  struct Waiter {
    Instant deadline;
    const Condition& is_done;
    std::condition_variable woken;
  };

  void block(Instant deadline, RealTime real_deadline, const Condition& is_done);
  bool is_over(const Waiter& waiter) const { return waiter.is_done() || now() >= waiter.deadline; }
  void wake_or_jump();
  void count_threads(int change);

  bool skips_waits_;
  std::atomic<Duration> offset_{};
  std::mutex mutex_;
  std::list<Waiter> waiters_;
  int threads_ = 1;
};

/// Threads for work that mostly waits: branches, loops and windows. Work on data goes to the engine's shared pool.
class TaskGroup {
 public:
  explicit TaskGroup(RunClock& clock) : clock_(clock) {}
  ~TaskGroup();
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;

  void spawn(std::function<void()> task);
  /// Waits for every task, then throws the first exception that one of them threw.
  void finish();

 private:
  struct Worker {
    std::atomic<bool> is_done{false};
    std::jthread thread;
  };

  void wait();

  RunClock& clock_;
  std::atomic<int> running_{0};
  std::mutex mutex_;
  std::exception_ptr failure_;
  std::list<Worker> workers_;
};

/// Tells some work to stop: when asked, at a deadline, or when the work that it is part of stops.
class Stop {
 public:
  Stop(const RunClock& clock, std::shared_ptr<Cancellation> token) : clock_(clock), token_(std::move(token)) {}
  explicit Stop(const Stop* parent, Instant deadline = Instant::max())
      : clock_(parent->clock_), parent_(parent), deadline_(std::min(deadline, parent->deadline_)) {}

  void request() const { token_->request(); }
  bool requested() const { return was_asked() || (deadline_ != Instant::max() && clock_.now() >= deadline_); }
  /// Its own or that of the work around it, whichever is first.
  Instant deadline() const { return deadline_; }
  /// For code that checks a plain flag. It follows the deadline and the parent only while a `Runner` watches this.
  const std::shared_ptr<Cancellation>& token() const { return token_; }

 private:
  bool was_asked() const { return token_->requested() || (parent_ != nullptr && parent_->was_asked()); }

  const RunClock& clock_;
  const Stop* parent_ = nullptr;
  Instant deadline_ = Instant::max();
  std::shared_ptr<Cancellation> token_ = std::make_shared<Cancellation>();
};

/// False if `stop` cut it short.
bool sleep_for(RunClock& clock, Duration duration, const Stop& stop);

}  // namespace millrace
