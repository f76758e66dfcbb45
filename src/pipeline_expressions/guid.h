#pragma once

#include <string>

namespace millrace::pipeline_expressions {

/// Version 4, in lower case, with hyphens.
std::string random_guid();

}  // namespace millrace::pipeline_expressions
