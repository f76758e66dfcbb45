#pragma once

#include <optional>
#include <string>

#include "pipelines/times.h"

namespace millrace {

/// What `activity()` tells of an attempt.
struct ActivityResult {
  std::string id;
  std::string name;
  std::string type;
  std::string status;
  Instant start;
  Instant end;
  Json error;
  std::optional<Json> output;
};

}  // namespace millrace
