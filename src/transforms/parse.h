#pragma once

#include "plan/step.h"

namespace millrace {

StepPtr load_parse_step(const Json& json);

}  // namespace millrace
