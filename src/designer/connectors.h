#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "factory/factory.h"

/// How Data Factory spells the datasets and Copy settings of each kind of linked service and file.
namespace millrace::designer {

enum class ConnectorFamily : std::uint8_t { files, database, http, rest, function, vault, unknown };

struct Connector {
  std::string_view type;
  std::string_view product;
  ConnectorFamily family = ConnectorFamily::unknown;
  /// The `typeProperties` that its form shows, with spaces between.
  std::string_view settings;
  /// Files: what comes before `Location`, `ReadSettings` and `WriteSettings`. Otherwise the type of its datasets.
  std::string_view stem;
  /// Files: what a location calls its container, if it has one. Databases: what a source calls its query.
  std::string_view key;
  /// Not for files: what comes before `Source` and `Sink`.
  std::string_view copy_stem;
};

struct FileKind {
  std::string_view type;
  std::string_view name;
  /// With spaces between.
  std::string_view extensions;
  bool is_writable = true;
};

std::span<const Connector> connectors();
/// A store that is not listed gets its family and nothing else.
Connector connector_of(const Resource& service);
/// Of the service that a dataset names; `unknown` if there is none.
Connector connector_of_dataset(const Factory& factory, const Resource& dataset);
std::string_view family_name(ConnectorFamily family);

std::span<const FileKind> file_kinds();
/// Null unless `type` is that of a dataset of files.
const FileKind* find_file_kind(std::string_view type);

/// Null if there is none, or it cannot be read. A form shows what it can, and `check` says what is wrong.
const Resource* referenced(const Factory& factory, ResourceKind kind, const Json& reference);

}  // namespace millrace::designer
