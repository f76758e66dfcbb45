#pragma once

#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "cluster/outlet.h"
#include "cluster/spread_stream.h"
#include "cluster/task_report.h"

namespace millrace {

/// A stream, and what its tasks do with it in one job.
struct Feed {
  SpreadStream stream;
  Outlet outlet;
  Sink sink;
};

struct JobResult {
  /// In the order of the feeds' tasks.
  std::vector<TaskReport> reports;
  /// The rows that were collected, in order.
  std::vector<std::string> blocks;
  int shuffle = 0;
  int partitions = 0;

  std::int64_t bytes() const;
};

/// Runs the jobs of one plan or survey. Their shuffles and broadcasts last as long as it does.
class Driver {
 public:
  static constexpr std::int64_t most_morsels_in_task = 128;

  Driver(Cluster& cluster, const Resources& resources);
  ~Driver();
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  const Resources& resources() const { return resources_; }
  /// The most that a task is meant to read.
  std::int64_t task_bytes() const { return most_morsels_in_task * resources_.morsel_bytes; }
  /// How many tasks should share so many bytes: enough to fill each round of the cluster's slots.
  int tasks_for(std::int64_t bytes);
  /// Whether sharing out the stream's rows again would gain nothing.
  bool is_one_small_task(const SpreadStream& stream) const;

  /// Throws the failure that comes first in the rows' order. A file that was cut wrongly is cut again.
  JobResult run(const std::string& title, const std::vector<Feed>& feeds, int partitions = 0);
  /// Runs it once, and leaves failures in the reports.
  JobResult attempt(const std::string& title, const std::vector<Feed>& feeds, int partitions = 0);

  SpreadStream stream_of(Source source);
  /// A task for each partition of the job's shuffle, with the rows of one channel.
  static SpreadStream stream_of(const JobResult& shuffled, int channel);
  int broadcast(const std::vector<std::string>& blocks);

  /// The sources that have been read whole, and the steps.
  RunCounts counts;
  std::vector<std::string> traces;

 private:
  /// Returns false if a part was wrong.
  bool check(const std::vector<Feed>& feeds, const JobResult& result);
  void record(const std::vector<Feed>& feeds, const JobResult& result);

  Cluster& cluster_;
  const Resources& resources_;
  std::string seed_;
  int slots_ = 0;
  std::vector<int> held_;
};

}  // namespace millrace
