#pragma once

#include "designer/step_form.h"

/// The values of a step's form, read from the script and written back. What has not changed keeps its bytes.
namespace millrace::designer {

Json read_field(const FlowDraft& draft, const script::Statement& step, const StepForm& form, const StepField& field);
void write_field(FlowDraft& draft, const Factory& factory, const std::string& step, const std::string& key,
                 const Json& value);

ScriptRows read_parameters(const script::Script& script);
/// A name that takes the place of another is a rename, and the expressions follow. Gives the new names by the old.
std::map<std::string, std::string> write_parameters(FlowDraft& draft, ScriptRows rows);

}  // namespace millrace::designer
