#pragma once

#include "factory/parameters.h"
#include "functions/binding.h"
#include "jobs/flow_call.h"

namespace millrace {

/// Gives each parameter of a flow its value: the calling activity's expression, else the plain value of `-p`, else
/// its default.
FlowContext flow_context(const script::Script& script, const FlowCall& call, GivenParameters& given);

}  // namespace millrace
