#pragma once

#include "base/json.h"
#include "factory/factory.h"

/// What the flow canvas asks of a flow's text. None of it reads data. web/src/flows/model.ts has the shapes of the
/// JSON.
namespace millrace::designer {

/// The steps that can be added, and the shape of a parameter's declaration.
Json flow_palette();

/// The script, its steps and its parameters; and the form of the step named in `request`, if the flow has it.
Json outline_flow(const Factory& factory, const Json& request);

/// What the page must change in the flow's definition to make `request.edit`.
Json edit_flow(const Factory& factory, const Json& request);

/// One that points into that script has a `place` there, and no file.
Json diagnostic_in_script(const Diagnostic& diagnostic, const std::string& script_name);

}  // namespace millrace::designer
