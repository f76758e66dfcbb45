#pragma once

#include "plan/step.h"

namespace millrace {

StepPtr load_sort_step(const Json& json);

}  // namespace millrace
