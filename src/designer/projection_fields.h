#pragma once

#include <string>

#include "jobs/job.h"
#include "pipelines/workspace.h"

/// A clause of declarations, such as a source's `output(...)`, as a tree for the page to edit. A field is
/// `{name, type, arguments, format, lists, fields}`: `type` is a word, `struct` or `map`, and `arguments` is what
/// stands in the brackets of a decimal or a map.
namespace millrace::designer {

/// `{fields, types}`
Json describe_projection(const std::string& clause);

/// The clause of that `name` for `fields`. Columns that have not changed keep their text in `earlier`.
std::string projection_clause(const std::string& name, const std::string& earlier, const Json& fields);

/// The fields of a source, from all of its files or from its table. `site` has `flow`, `step` and perhaps `parameters`.
Json import_projection(const Workspace& workspace, const Json& site, const JobSettings& settings);

}  // namespace millrace::designer
