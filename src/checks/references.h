#pragma once

#include <optional>
#include <string>

#include "checks/findings.h"

namespace millrace {

/// Reports the reference at `pointer` if it leads nowhere, or its parameters do not fit.
void check_reference(Findings& findings, ResourceKind kind, const Json& reference, const std::string& pointer);

/// What `object` refers to, by its `type` or else by its `key` in its parent. Nothing if it is no reference.
std::optional<ResourceKind> referenced_kind(const Json& object, std::string_view key);

/// Checks any object that is a reference. Notebooks, pools and integration runtimes are not looked for.
void check_if_reference(Findings& findings, const Json& object, std::string_view key, const std::string& pointer);

/// Whether millrace can stand in for, or reach, such a service.
bool is_known_service(const Resource& service);

}  // namespace millrace
