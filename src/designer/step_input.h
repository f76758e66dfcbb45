#pragma once

#include "designer/flow_session.h"

namespace millrace::designer {

/// What the expressions and mappings of one step can see.
class StepInput {
 public:
  /// `site` has `flow` and `step`, and may have `parameters` and `input`, the number of the one input that is meant.
  /// Fails only if the script does not parse or lacks the step.
  StepInput(const Workspace& workspace, const Json& site, const Resources& resources);

  const script::Statement& statement() const { return statement_; }
  const std::string& operation() const { return statement_.operation.text; }
  /// Whether the step has `name: true`.
  bool has_flag(std::string_view name) const;

  /// Those of several inputs stand side by side.
  const Columns& columns() const { return columns_; }
  std::size_t count() const { return inputs_.size(); }
  /// Why the columns are unknown, if they are.
  const std::optional<Diagnostic>& failure() const { return failure_; }

  /// Names among `columns`, which outlive the result, with the step's locals.
  Scope scope(const Columns& columns) const;
  /// There are none unless the step has one input, and that can be read.
  Batch first_rows(std::int64_t most);

 private:
  FlowSession session_;
  const script::Statement& statement_;
  std::vector<Stream> inputs_;
  Columns columns_;
  std::optional<Diagnostic> failure_;
};

}  // namespace millrace::designer
