#pragma once

#include "jobs/convert/schema.h"

namespace millrace {

/// Stages, in the folder that `--save-flow` names, a factory with the flow `convert` and a copy of the inputs.
void stage_factory(const Source& source, const TableSchema& schema, const OutputFormat& format,
                   const ConvertRequest& request, Staging& staging);

}  // namespace millrace
