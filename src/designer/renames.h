#pragma once

#include <string>

#include "base/json.h"

namespace millrace::designer {

/// Where a definition's `properties` use one of its own activities, parameters or variables, as a list of
/// `{"path", "value"}` that makes them use `to`. `what` is `activity`, `variable`, or the accessor of the parameters:
/// `pipeline`, `dataset` or `linkedService`. The declaration itself is left to the caller, as is an expression that
/// does not parse.
Json references_renamed(const Json& properties, const std::string& what, const std::string& from,
                        const std::string& to);

}  // namespace millrace::designer
