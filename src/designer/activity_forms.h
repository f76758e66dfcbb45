#pragma once

#include "factory/factory.h"

namespace millrace::designer {

/// Each type of activity that millrace runs: its names, a new one's definition, and where a container keeps its
/// activities.
Json activity_catalogue();

/// The `tabs` for one activity of `pipeline`, with paths from the activity. Unless its type `isKnown`, it gets only
/// what all share.
Json activity_form(const Factory& factory, const Resource& pipeline, const Json& activity);

}  // namespace millrace::designer
