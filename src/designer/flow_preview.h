#pragma once

#include "base/json.h"
#include "base/resources.h"
#include "pipelines/workspace.h"

/// What the flow canvas shows of a flow's data. Each request is one that a `FlowSession` takes.
namespace millrace::designer {

/// The state and diagnostics of every step, and the rows of every stream.
Json flow_status(const Workspace& workspace, const Json& request, const Resources& resources);

/// The columns of `request.stream`, and its first rows as text. If only the rows fail, that is its `problem`.
Json preview_stream(const Workspace& workspace, const Json& request, const Resources& resources);

/// The statistics of each column of `request.stream`.
Json stream_statistics(const Workspace& workspace, const Json& request, const Resources& resources);

/// For each input of `request.step`, its columns and the expression that reads each.
Json input_columns(const Workspace& workspace, const Json& request, const Resources& resources);

}  // namespace millrace::designer
