#pragma once

#include "designer/mapping_analysis.h"

namespace millrace::designer {

/// Makes one change to a `mapColumn`. web/src/mapping/model.ts lists the actions.
void edit_mapping(const MappingInput& input, ClauseEntries& clause, const Json& edit);

}  // namespace millrace::designer
