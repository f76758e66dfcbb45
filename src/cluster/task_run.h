#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace millrace {

/// One attempt at one task, on an executor: it receives all its blocks, runs, and then hands out those that it sends.
/// Every attempt at a task sends the same rows.
class TaskRun {
 public:
  /// As in `ClusterJob` and `TaskSet`. Fails if the driver is another version of millrace.
  TaskRun(std::string_view secrets, std::string_view work, std::string_view part);
  ~TaskRun();
  TaskRun(const TaskRun&) = delete;
  TaskRun& operator=(const TaskRun&) = delete;

  void receive(std::string_view block);
  /// Throws only what another attempt may not meet.
  void run();
  /// A partition, which is negative for the driver, and a block. Nothing after the last.
  std::optional<std::pair<int, std::string>> next_block();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace
