#pragma once

#include <memory>
#include <vector>

#include "checks/findings.h"
#include "pipelines/workspace.h"

namespace millrace {

/// Checks every definition, by kind and then by name. If it `executes`, flows also run on generated rows. No store is
/// touched.
std::vector<ResourceCheck> check_factory(const std::shared_ptr<const Workspace>& workspace, bool executes);

/// What `check_factory` says of one definition, having looked only at those that it reaches.
ResourceCheck check_definition(const std::shared_ptr<const Workspace>& workspace, ResourceKind kind,
                               const std::string& name);

}  // namespace millrace
