#pragma once

#include "base/json.h"

namespace millrace::designer {

/// Describes a Copy's mapping, after making the `edit` if there is one. `request` has the `translator`, the `added`
/// columns' names, and the `schema` if one has been imported. web/src/mapping/copyModel.ts describes the rest.
Json map_copy(const Json& request);

}  // namespace millrace::designer
