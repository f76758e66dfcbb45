#pragma once

#include <memory>

#include "cluster/cluster.h"
#include "stores/descriptor.h"

namespace millrace {

/// Spark, through the Python package's end of a socket. It runs one job at a time, and hangs up when it is destroyed.
/// python/millrace/spark/link.py is the other end, and says what passes between them.
std::unique_ptr<Cluster> link_to_spark(Descriptor socket);

}  // namespace millrace
