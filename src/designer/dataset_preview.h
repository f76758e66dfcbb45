#pragma once

#include <string>

#include "base/resources.h"
#include "pipelines/workspace.h"

namespace millrace::designer {

/// A dataset's first rows, as `preview_stream` gives those of a source that reads it. `parameters` is an object of
/// plain values. Fails if it cannot be read.
Json preview_dataset(const Workspace& workspace, const std::string& dataset, const Json& parameters,
                     const Resources& resources);

}  // namespace millrace::designer
