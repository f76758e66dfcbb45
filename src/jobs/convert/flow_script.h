#pragma once

#include <string>
#include <vector>

#include "jobs/convert/schema.h"

namespace millrace {

struct FlowScript {
  std::string text;
  /// The steps between the source `input` and the sink `output`.
  std::vector<std::string> transformations;
};

/// Data Flow Script that does what the request does. `stored_names` are the source's files, from its container's root.
/// Fails where a flow cannot give exactly the same output.
FlowScript flow_script_of(const Source& source, const std::vector<std::string>& stored_names, const TableSchema& schema,
                          const OutputFormat& format, const ConvertRequest& request);

}  // namespace millrace
