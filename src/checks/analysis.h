#pragma once

#include <map>
#include <string>

#include "jobs/flow_job.h"

namespace millrace {

/// Runs a flow on its real sources, and measures each step. Sinks and calls are held back, so nothing is written,
/// moved or sent.
std::map<std::string, StepFigures> analyze_flow(const FactoryContext& context, const std::string& flow,
                                                JobSettings settings);

}  // namespace millrace
