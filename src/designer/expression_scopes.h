#pragma once

#include <string>

#include "checks/expression_check.h"
#include "pipelines/workspace.h"

namespace millrace {
class History;
}

namespace millrace::designer {

/// What the `@` expressions at one place would see. Values come from the defaults and from the pipeline's latest run;
/// one that neither has is a `missing_value`.
struct SampleScopes {
  /// `site` has `kind` and `name`, and in a pipeline may have `activity`.
  SampleScopes(const Workspace& workspace, const Json& site, History& history);

  ResourceKind kind;
  /// Here and in `values`, secrets are masked.
  Resource resource;
  /// As `evaluate` takes them.
  Json values = Json::object();
  ActivityView view;
  bool rests_on_a_run = false;
};

}  // namespace millrace::designer
