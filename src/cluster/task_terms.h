#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "cluster/outlet.h"

namespace millrace {

/// Changes with the form of anything that the driver and tasks send each other.
constexpr int task_protocol = 1;

/// What is packed in `TaskSet::work`.
struct TaskWork {
  int protocol = task_protocol;
  /// With one sink, which is the outlet, and with no files in its source.
  Json plan;
  Outlet outlet;
  int partitions = 0;
  std::int64_t memory_bytes = 0;
  std::int64_t morsel_bytes = 0;
  /// The same for all of a run.
  std::string seed;
  bool notes_left_out = false;
};

/// What is packed in each of `TaskSet::parts`.
struct TaskPart {
  int number = 0;  ///< Among all the tasks of the job.
  /// Tells it from the other tasks that run these steps, and is the same in every job.
  std::string identity;
  Json files;
  Json block_file;
  /// By node, for the steps that count rows.
  std::map<std::size_t, std::int64_t> first_rows;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TaskWork, protocol, plan, outlet, partitions, memory_bytes, morsel_bytes, seed,
                                   notes_left_out)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TaskPart, number, identity, files, block_file, first_rows)

}  // namespace millrace
