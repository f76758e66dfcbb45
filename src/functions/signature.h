#pragma once

#include <optional>
#include <string>
#include <vector>

#include "functions/function.h"
#include "script/syntax.h"

namespace millrace {

/// The parsed form of `Function::signature`.
struct Signature {
  struct Parameter {
    std::string name;
    script::Node type;
    std::optional<script::Node> default_value;
    bool is_optional = false;
    bool repeats = false;
    bool is_setting = false;
    bool is_fixed = false;

    bool is_lambda() const { return type.text == "lambda"; }
  };

  std::vector<Parameter> parameters;
  script::Node result;

  /// Parsed at first use, so that a run pays only for the functions that it calls.
  static const Signature& of(const Function& function);

  /// As the manual and messages show it, without `const` and `fixed`.
  static std::string shown(const Function& function);

  bool takes(std::size_t count) const;
  bool is_variadic() const { return !parameters.empty() && parameters.back().repeats; }
  bool has_lambda() const { return !parameters.empty() && parameters.back().is_lambda(); }
  const Parameter& parameter(std::size_t argument) const {
    return parameters[std::min(argument, parameters.size() - 1)];
  }

  struct Match {
    std::vector<TypePtr> arguments;
    /// Nothing where the function works it out itself.
    TypePtr result;
  };
  /// The types to convert the arguments to. With `narrowing`, any number may stand for an integer, as in Spark.
  std::optional<Match> match(const std::vector<Expression>& arguments, bool narrowing) const;
};

}  // namespace millrace
