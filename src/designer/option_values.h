#pragma once

#include "designer/step_form.h"

/// An option's value in a form is null if the script has none, `{"literal", "spelt"}` if the field's control can show
/// it, and otherwise `{"expression": "..."}`. Numbers are text, so that none is rounded.
namespace millrace::designer {

/// Null, or an empty text, list or map.
bool holds_nothing(const Json& value);

/// The last argument that sets the option, or null.
const script::Node* find_option(const script::Node& operation, std::string_view name);
/// Empty unless the option is a plain string.
std::string option_text(const script::Node& operation, std::string_view name);

Json read_option(const script::Node& operation, const StepField& field);
void write_option(FlowDraft& draft, const std::string& step, const StepField& field, const Json& value);

}  // namespace millrace::designer
