#pragma once

#include <string>

#include "pipelines/workspace.h"

/// What changes which definitions a factory has, and so concerns those that refer to them.
namespace millrace::designer {

/// `{"version", "users": [{"kind", "name"}]}`. The version is empty if it has no file.
Json users_of_document(const Factory& factory, ResourceKind kind, const std::string& name);

/// Renames its file, and each reference to it. A linked service takes its stand-in along.
void rename_document(const Workspace& workspace, ResourceKind kind, const std::string& name, const std::string& to);

void duplicate_document(const Factory& factory, ResourceKind kind, const std::string& name, const std::string& to);

/// Fails if the file is no longer at `version`.
void delete_document(const Workspace& workspace, ResourceKind kind, const std::string& name,
                     const std::string& version);

}  // namespace millrace::designer
