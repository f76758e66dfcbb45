#include "factory/reference.h"

#include "factory/json_access.h"

namespace millrace {

std::optional<Reference> Reference::from_json(const Json& json) {
  std::string name = json.is_string() ? json.get<std::string>() : text_property(json, "referenceName");
  if (name.empty()) return std::nullopt;
  return Reference{std::move(name), object_property(json, "parameters")};
}

}  // namespace millrace
