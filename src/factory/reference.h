#pragma once

#include <optional>
#include <string>

#include "base/json.h"

namespace millrace {

/// `{"referenceName": ..., "parameters": {...}}`
struct Reference {
  std::string name;
  Json parameters = Json::object();

  /// Nothing if `json` names no resource.
  static std::optional<Reference> from_json(const Json& json);
};

}  // namespace millrace
