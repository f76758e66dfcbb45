#pragma once

#include "job.h"

namespace millrace::python {

using OpenStream = std::function<std::shared_ptr<arrow::RecordBatchReader>()>;

/// The sources and sinks of a data flow that Python takes the place of.
struct FlowEnds {
  std::string factory;
  std::string flow;
  /// Each is read to its end before the next is opened, since DuckDB's next query ends the last one's stream.
  std::map<std::string, OpenStream> sources;
  std::vector<std::string> sinks;
};

/// Has the job read those sources, and put the rows of those sinks into `outcome`. A name that the flow lacks is
/// refused first, since the real store would be used in its place.
void attach(const FlowEnds& ends, JobSettings& settings, Outcome& outcome);

}  // namespace millrace::python
