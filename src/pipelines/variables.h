#pragma once

#include <map>
#include <string>
#include <string_view>

#include "factory/factory.h"

namespace millrace {

/// The variables of one run, and its return value. Names ignore case.
class PipelineVariables {
 public:
  explicit PipelineVariables(const Resource& pipeline);

  /// Whether activities of this type change variables.
  static bool are_changed_by(std::string_view activity_type);

  const Json* find(std::string_view name) const;
  /// `literal` as it is meant for this variable: definitions write `"5"` for an integer.
  Json meaning_of(const Json& literal, const std::string& name);

  /// Does what a SetVariable or an AppendVariable with this input does. Fails on a value of the wrong type.
  void apply(std::string_view activity_type, const Json& input);

  /// Null unless it was set.
  const Json& return_value() const { return return_value_; }

 private:
  struct Variable {
    std::string name;
    std::string type;  ///< In lower case.
    Json value;
  };

  Variable& declared(const std::string& name);

  std::map<std::string, Variable> variables_;
  Json return_value_;
};

}  // namespace millrace
