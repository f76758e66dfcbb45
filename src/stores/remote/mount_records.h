#pragma once

#include <string>

#include "base/json.h"

namespace millrace {

/// What another process needs to reach the store that holds `path`, with its credentials.
Json mount_record(const std::string& path);

/// Mounts that store at the same address, unless it is there already.
void mount_again(const Json& record);

}  // namespace millrace
