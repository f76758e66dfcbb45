#pragma once

#include <set>
#include <string>
#include <vector>

#include "checks/findings.h"
#include "checks/value_kinds.h"

namespace millrace {

/// What the expressions of one activity can see. Outside a pipeline it is empty.
struct ActivityView {
  bool has_item = false;
  std::vector<std::string> activities;
  /// Those that have ended by now, in lower case.
  std::set<std::string> ended;
};

/// Checks the `@` expressions and the references in a part of a definition. Gives the kinds that its value may have.
unsigned check_expressions(Findings& findings, const Json& part, const std::string& pointer,
                           const ActivityView& view = {});

/// The same for one string that need not be in the definition yet. The places are in `text`.
std::vector<Diagnostic> expression_problems(Findings& findings, const std::string& text, const ActivityView& view);

/// The properties of `pipeline()`.
const std::vector<std::string>& system_variable_names();

}  // namespace millrace
