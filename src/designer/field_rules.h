#pragma once

#include "designer/step_form.h"

/// Informatica's incoming-field rules. They are kept as the one rule of a `select` just before the step, which Data
/// Factory runs too. With no such step, there is one rule: to include all fields.
namespace millrace::designer {

ScriptRows read_field_rules(const FlowDraft& draft, const script::Statement& step, const StepField& field);
void write_field_rules(FlowDraft& draft, const std::string& step, const StepField& field, const ScriptRows& rules);

}  // namespace millrace::designer
