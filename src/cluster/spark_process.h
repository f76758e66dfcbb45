#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cluster/cluster.h"

namespace millrace {

/// Starts Spark's driver in the Python that belongs to this program, whatever the path holds, and waits until it is
/// ready. It stops with the last copy of the result. `settings` are Spark's, as KEY=VALUE.
std::shared_ptr<Cluster> start_spark(const std::string& master, const std::vector<std::string>& settings,
                                     const Cancellation& cancellation);

}  // namespace millrace
