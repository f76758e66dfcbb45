#pragma once

#include <vector>

#include "pipelines/activity.h"

/// Each file of this folder gives the activity types that it holds.
namespace millrace {

std::vector<ActivityType> copy_activities();
std::vector<ActivityType> file_activities();
std::vector<ActivityType> web_activities();

}  // namespace millrace
