#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "factory/connections.h"
#include "factory/factory.h"

namespace millrace {

class Mocks;

/// What the command line says of a factory.
struct WorkspaceOptions {
  std::string factory;
  std::string data;
  std::vector<std::string> connections;
  std::string profile;
  /// Each is `KEY=VALUE`.
  std::vector<std::string> global_parameters;
  std::string factory_name;
  /// `--mocks`
  std::string mocks;
  /// `--fresh`
  bool is_fresh = false;
  /// Whether a folder with no definitions yet is taken for a factory.
  bool may_be_empty = false;
};

/// A factory with its connections. A run keeps the one that it started with, whatever is edited meanwhile.
struct Workspace {
  explicit Workspace(const WorkspaceOptions& options);
  /// With `bindings` alone, on a factory that other workspaces share.
  Workspace(std::shared_ptr<const Factory> loaded, const WorkspaceOptions& options, const Bindings& bindings);

  std::shared_ptr<const Factory> shared_factory;
  const Factory& factory;
  Connections connections;
  /// What `pipeline().DataFactory` gives.
  std::string name;
  /// Null if there are none.
  std::shared_ptr<const Mocks> mocks;
  /// For a `LinkFence` around each activity. Empty where the owner's links are trusted.
  std::vector<std::filesystem::path> fenced_places;
};

/// With the global parameters of `options`.
std::shared_ptr<const Factory> load_factory(const WorkspaceOptions& options);

/// The same bindings and mocks, on a factory that has `drafts` in place of what is on disk.
std::shared_ptr<const Workspace> with_drafts(const Workspace& saved, const std::vector<Draft>& drafts);

/// The factory, its stand-ins, and the folders and files that services are bound to.
std::vector<std::filesystem::path> places_of(const Connections& connections);

/// The same workspace, but its runs follow no link out of those places.
std::shared_ptr<const Workspace> fenced(const Workspace& open);

}  // namespace millrace
