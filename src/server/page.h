#pragma once

#include <optional>
#include <string>

#include "server/http_server.h"

namespace millrace {

/// The designer's page or one of its files, which are part of the program. Nothing for any other path.
std::optional<ServedReply> page_file(const std::string& path);

}  // namespace millrace
