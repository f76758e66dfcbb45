#pragma once

#include "jobs/job.h"
#include "pipelines/workspace.h"

namespace millrace {
class History;
}

namespace millrace::designer {

/// What the source of a Copy holds, from all of its files: `{schema}`, for `CopyMapper`. `request` has `pipeline`,
/// `activity` and `values`, the text that stands for each expression whose value only a run has. While some lack one,
/// the reply is `{needs: [{setting, expression}]}`, with all such expressions.
Json import_copy_schema(const Workspace& workspace, const Json& request, History& history, const JobSettings& settings);

}  // namespace millrace::designer
