#pragma once

#include <vector>

#include "pipelines/activity.h"

/// Each file of this folder gives the activity types that it holds.
namespace millrace {}  // namespace millrace
