#pragma once

#include <memory>

#include "cluster/blocks.h"
#include "cluster/outlet.h"
#include "cluster/task_report.h"

namespace millrace {

/// What an outlet's writer works with. All of it outlives the writer.
struct OutletContext {
  const Outlet& outlet;
  int task;
  int partitions;
  const Resources& resources;
  BlockSpool& sent;
  TaskReport& report;
};

/// For an outlet that `runs_steps`.
std::unique_ptr<TableWriter> open_outlet(const OutletContext& context, const Sink& sink);

}  // namespace millrace
