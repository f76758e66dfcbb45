#pragma once

#include <memory>
#include <string>
#include <vector>

#include "designer/expression_lexemes.h"
#include "pipelines/workspace.h"

namespace millrace {
class History;
struct Resources;
}  // namespace millrace

namespace millrace::designer {

struct Completion {
  /// As it is written.
  std::string label;
  /// `column`, `parameter`, `variable`, `activity`, `property` or `function`.
  std::string kind;
  std::string detail;
};

/// One overload.
struct FunctionHelp {
  std::string name;
  std::string signature;
  std::string doc;
  std::string example;
  bool needs_group = false;
  bool needs_window = false;
};

/// What an expression gives, as far as that can be known.
struct ExpressionTrial {
  /// Their places are in the expression.
  std::vector<Diagnostic> problems;
  std::string type;
  /// What it reads, whose values come first in each of the `rows`. The result comes last.
  std::vector<std::string> inputs;
  Json rows = Json::array();
  /// Why there are no rows, or what they rest on: `run`, `last-run`, `groups` or `no-input`.
  std::string note;
};

/// One of the two languages, at one place in a definition.
class ExpressionLanguage {
 public:
  virtual ~ExpressionLanguage() = default;

  /// All but the built-in functions.
  virtual std::vector<Completion> completions(const TypingPlace& place) = 0;
  virtual bool allows(const FunctionHelp& /*function*/) const { return true; }
  virtual ExpressionTrial try_out(const std::string& text) = 0;
};

/// The arguments outlive the results. web/src/expressions/site.ts describes a `site`.
std::unique_ptr<ExpressionLanguage> flow_language_at(const Workspace& workspace, const Json& site,
                                                     const Resources& resources);
std::unique_ptr<ExpressionLanguage> pipeline_language_at(const Workspace& workspace, const Json& site,
                                                         History& history);

std::vector<FunctionHelp> flow_function_help();
std::vector<FunctionHelp> pipeline_function_help();

}  // namespace millrace::designer
