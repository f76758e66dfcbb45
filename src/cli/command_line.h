#pragma once

#include <string>
#include <vector>

#include "cli/console.h"

namespace millrace {

/// Returns the exit status: 0 for success, 1 for a failed run, 2 for a wrong call. Flags override `settings`.
int run_command_line(std::vector<std::string> arguments, JobSettings settings, Console& console);

}  // namespace millrace
