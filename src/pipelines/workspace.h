#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "factory/connections.h"
#include "factory/factory.h"

namespace millrace {

/// What the command line says of a factory.
struct WorkspaceOptions {
  std::string factory;
  std::string data;
  std::vector<std::string> connections;
  std::string profile;
  /// Each is `KEY=VALUE`.
  std::vector<std::string> global_parameters;
  std::string factory_name;
};

/// A factory with its connections. A run keeps the one that it started with, whatever is edited meanwhile.
struct Workspace {
  explicit Workspace(const WorkspaceOptions& options);

  Factory factory;
  Connections connections;
  /// What `pipeline().DataFactory` gives.
  std::string name;
};

}  // namespace millrace
