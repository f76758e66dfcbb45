#pragma once

#include <array>
#include <filesystem>
#include <mutex>
#include <string>
#include <vector>

#include "factory/factory.h"

namespace millrace::designer {

constexpr std::array resource_kinds = {ResourceKind::pipeline,       ResourceKind::data_flow, ResourceKind::dataset,
                                       ResourceKind::linked_service, ResourceKind::trigger,   ResourceKind::factory};

/// The kind whose folder has this name.
ResourceKind kind_named(const std::string& folder);

/// Fails unless a file may have the name.
void check_definition_name(const std::string& name);

/// A definition's file, as it is now or is to be.
struct DefinitionFile {
  std::filesystem::path path;
  std::string text;
  /// The byte order mark, if the file is UTF-16.
  std::string wide_mark;

  /// Changes with the text.
  std::string version() const;
};

/// Fails if it is not JSON, or a link leads out of the factory.
DefinitionFile read_definition_file(const Factory& factory, const std::filesystem::path& path);

/// Where a new definition would go, beside `neighbour` if that is given. Fails if the name or the file is taken.
std::filesystem::path new_definition_path(const Factory& factory, ResourceKind kind, const std::string& name,
                                          const std::filesystem::path& neighbour = {});

/// Held from reading a file until it is written. Fails if the factory is a template.
std::unique_lock<std::mutex> lock_definitions(const Factory& factory);

/// All of them or none.
void write_definition_files(const std::vector<DefinitionFile>& files);
void remove_definition_file(const std::filesystem::path& path);

}  // namespace millrace::designer
