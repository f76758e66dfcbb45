#pragma once

#include <string>

#include "base/resources.h"
#include "factory/connections.h"

/// Choosing a dataset's place by looking at the stores.
namespace millrace::designer {

/// What each linked service is bound to, or which stand-in it uses; then, marked `isNew`, the same for each folder or
/// database in DATA that has no service yet. Nothing is contacted, and no secret is in it.
Json connection_states(const Connections& connections);

/// Whether runs go to the address in this definition, so that to edit it would be to bind another store.
bool is_bound_as_defined(const Connections& connections, ResourceKind kind, const std::string& name);
/// Fails if it is.
void refuse_rebinding(const Connections& connections, ResourceKind kind, const std::string& name);

/// The tables of a database; or the files and folders at `path`, which starts with its container, whose names hold
/// `search`. A stand-in that is not there is empty, and is not made.
Json browse_store(const Connections& connections, const std::string& service, const std::string& path,
                  const std::string& search, const Resources& resources);

/// The `properties` of a dataset for what was chosen: a `format`, `folder` and `file`; or a `schema` and `table`; or a
/// `relativeUrl`.
Json dataset_properties(const Resource& service, const Json& choice);

/// The changes, each `{"path", "value"}`, that spell a dataset's location or its type as its linked service wants.
Json changes_to_fit_service(const Resource& dataset, const Factory& factory);

}  // namespace millrace::designer
