#pragma once

#include <string>
#include <vector>

#include "factory/connections.h"
#include "functions/columns.h"
#include "jobs/flow_call.h"
#include "jobs/job.h"

namespace millrace {

/// A factory, and what the caller said of its parameters and stores.
struct FactoryContext {
  const Factory& factory;
  const Connections& connections;
  GivenParameters& given;
};

/// Runs a data flow. With no calling activity, a `-p` that the flow does not take is refused first.
JobReport run_flow(const FactoryContext& context, const FlowCall& call, const JobSettings& settings);

struct Preview {
  Columns columns;
  std::vector<Batch> batches;
  bool has_more = false;
  JobReport report;
};

/// The first rows of one stream of a flow; with no `stream`, of its last statement. Nothing is written, moved or
/// deleted.
Preview preview_flow(const FactoryContext& context, const std::string& flow, const std::string& stream,
                     std::int64_t most_rows, const JobSettings& settings);

}  // namespace millrace
