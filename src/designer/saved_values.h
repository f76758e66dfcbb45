#pragma once

#include "base/json.h"
#include "factory/factory.h"

/// Named sets of values for a flow's parameters. Each is a file `parameters/FLOW/NAME.json` in the factory, as
/// `millrace run --params` reads it.
namespace millrace::designer {

/// By name, each an object of plain texts. A file that cannot be read is left out.
Json saved_values(const Factory& factory, const std::string& flow);

/// Null `values` remove the set.
void save_values(const Factory& factory, const std::string& flow, const std::string& name, const Json& values);

}  // namespace millrace::designer
