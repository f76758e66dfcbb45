#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/cancellation.h"

namespace millrace {

/// Tasks that do the same work, each on its own part of the rows. To a cluster, all of it is only bytes.
struct TaskSet {
  std::string work;
  std::vector<std::string> parts;  ///< One for each task.
  /// Task n receives the blocks of partition n of each of these, which have a partition for each task.
  std::vector<int> shuffles;
  /// Every task receives the blocks of these.
  std::vector<int> broadcasts;
};

struct ClusterJob {
  std::string title;
  /// For every task. They are never to be logged, shown or stored.
  std::string secrets;
  std::vector<TaskSet> sets;
  /// If there are any, the blocks that tasks send to them make the shuffle of this number.
  int partitions = 0;
  int shuffle = 0;
};

/// Schedules, shuffles and retries. A task is a `TaskRun`, and may be run any number of times, anywhere.
/// Threads may share it.
class Cluster {
 public:
  /// What one task may hold.
  std::int64_t task_memory_bytes = std::int64_t{512} << 20;

  virtual ~Cluster() = default;

  /// How many tasks can run at once.
  virtual int slots(const Cancellation& cancellation) = 0;
  /// Gives the blocks that the tasks sent to the driver, once each and in any order.
  virtual std::vector<std::string> run(const ClusterJob& job, const Cancellation& cancellation) = 0;
  virtual void broadcast(int number, const std::vector<std::string>& blocks, const Cancellation& cancellation) = 0;
  /// Shuffles and broadcasts that will not be read again.
  virtual void release(const std::vector<int>& numbers) = 0;
};

}  // namespace millrace
