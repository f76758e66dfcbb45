#pragma once

#include <optional>
#include <string>

#include "base/json.h"
#include "factory/factory.h"
#include "factory/flow_definition.h"
#include "factory/parameters.h"
#include "factory/reference.h"

namespace millrace {

/// Any part may be empty.
struct Location {
  std::string container;
  std::string folder_path;
  std::string file_name;

  /// The folder and the file name, from the container's root.
  std::string path() const;
};

/// A dataset with no expression left in it. A legacy one has the modern type and properties.
struct Dataset {
  std::string name;
  std::string file;
  std::string type;      ///< `DelimitedText`, `Xml`, `Json`, `Parquet`, ...
  Json type_properties;  ///< An object.
  Json schema;           ///< As written; null if there is none.
  Reference linked_service;
  std::optional<Location> location;  ///< Only in a file store.
};

/// The dataset of `stream`, which must have one. `from_activity` is its entry in an activity's `datasetParameters`.
/// A parameter that is used and has no value is an error that says which `-p` to pass.
Dataset resolve_dataset(const Factory& factory, const StreamDefinition& stream, const Json& from_activity,
                        GivenParameters& given);

/// The dataset that an activity refers to. The reference's parameters have been evaluated.
Dataset resolve_dataset(const Factory& factory, const Reference& reference);

}  // namespace millrace
