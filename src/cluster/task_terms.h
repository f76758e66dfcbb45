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

/// Where one task stands among all that run a step. It is the same in every job.
struct StepPlace {
  std::int64_t first_row = 0;
  std::string identity;
};

/// What is packed in each of `TaskSet::parts`.
struct TaskPart {
  int number = 0;  ///< Among all the tasks of the job.

  Json files;
  Json block_file;
  std::map<std::size_t, StepPlace> places;  ///< By node.
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TaskWork, protocol, plan, outlet, partitions, memory_bytes, morsel_bytes, seed,
                                   notes_left_out)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StepPlace, first_row, identity)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TaskPart, number, files, block_file, places)

}  // namespace millrace
