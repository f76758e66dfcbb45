#include "designer/step_input.h"

#include <algorithm>

#include "factory/json_access.h"
#include "types/concatenate.h"

namespace millrace::designer {

StepInput::StepInput(const Workspace& workspace, const Json& site, const Resources& resources)
    : session_(workspace, site, resources), statement_(session_.statement(text_property(site, "step"))) {
  try {
    inputs_ = session_.inputs_of(statement_.name.text);
  } catch (const Error& error) {
    resources.cancellation->check();
    failure_ = error.diagnostic();
  }
  if (const std::int64_t meant = integer_property(site, "input", -1); meant >= 0 && meant < std::ssize(inputs_))
    inputs_ = {inputs_[meant]};
  for (const Stream& input : inputs_) columns_.insert(columns_.end(), input.columns.begin(), input.columns.end());
}

bool StepInput::has_flag(std::string_view name) const {
  return std::ranges::any_of(statement_.operation.children, [&](const script::Node& argument) {
    return argument.kind == script::Kind::option && equal_ignoring_case(argument.text, name) &&
           argument.children[0].text == "true";
  });
}

Scope StepInput::scope(const Columns& columns) const {
  Scope scope{.flow = session_.context(), .columns = columns, .stream = count() == 1 ? inputs_[0].name : ""};
  for (const script::Node& argument : statement_.operation.children) {
    if (argument.kind == script::Kind::definition) scope.locals[argument.text] = argument.children[0];
  }
  return scope;
}

Batch StepInput::first_rows(std::int64_t most) {
  if (count() != 1) return {};
  try {
    const HeldRows held = session_.rows(inputs_[0], most);
    return held.batches.empty() ? Batch() : concatenate(held.batches);
  } catch (const Error& error) {
    // The preview says what went wrong, and an editor is still of use without values.
    if (error.diagnostic().code == "cancelled") throw;
    return {};
  }
}

}  // namespace millrace::designer
