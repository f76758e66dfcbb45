#pragma once

#include "cluster/cluster.h"
#include "engine/run.h"
#include "stores/staging.h"

namespace millrace {

/// As `run_plan`, and with the same result. Given `staging`, tasks write parts of the plain files, and the driver joins
/// them there. All other sinks are opened through `hooks`, on this machine.
RunCounts run_on_cluster(const Plan& plan, Cluster& cluster, const RunHooks& hooks, Staging* staging,
                         const Resources& resources);

/// Whether its sources hold more than one task should read.
bool is_worth_a_cluster(const Plan& plan, const Resources& resources);

}  // namespace millrace
