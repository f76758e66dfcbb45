#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "pipelines/runner.h"

/// What the monitor needs and Data Factory's API lacks.
namespace millrace::designer {

/// Runs a data flow as `millrace run` would with these `-p`, but as the one activity of a pipeline that is named
/// `dataflow/NAME`, so that the history has it. Gives the run's id.
std::string start_flow_run(Runner& runner, const std::shared_ptr<const Workspace>& workspace, const std::string& flow,
                           const Json& parameters);

/// A run's activities without their inputs and outputs, for a caller that has those up to the number `after`. It gets
/// later ones, and those in the list `open` again, since they had not ended. `hasMore` says that it should ask on.
Json activity_progress(History& history, const std::string& run_id, std::int64_t after, const Json& open);

/// One attempt's error, the steps and warnings of its data flow, and the run that it started. Its input and output are
/// JSON text, so that the page rounds no number.
Json activity_detail(History& history, const std::string& run_id, const std::string& id);

}  // namespace millrace::designer
