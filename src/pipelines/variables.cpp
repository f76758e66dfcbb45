#include "pipelines/variables.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "factory/json_access.h"
#include "factory/parameters.h"
#include "pipeline_expressions/value.h"

namespace millrace {
namespace {

bool is_of_type(const Json& value, const std::string& type) {
  if (type == "string") return value.is_string();
  if (type == "bool" || type == "boolean") return value.is_boolean();
  if (type == "int" || type == "integer") return value.is_number_integer();
  return type != "array" || value.is_array();
}

/// A loop could otherwise wrap a value until copying it overflows the stack.
bool is_deeper_than(const Json& value, int depth) {
  const auto is_too_deep = [&](const Json& child) { return is_deeper_than(child, depth - 1); };
  return value.is_structured() && (depth == 0 || std::ranges::any_of(value, is_too_deep));
}

}  // namespace

PipelineVariables::PipelineVariables(const Resource& pipeline) {
  static const Json empty_values = {{"string", ""}, {"bool", false}, {"boolean", false},
                                    {"int", 0},     {"integer", 0},  {"array", Json::array()}};
  for (const auto& [name, declaration] : object_property(pipeline.properties, "variables")) {
    Variable& variable = variables_[ascii_lower(name)] = {name, ascii_lower(text_property(declaration, "type"))};
    const Json& initial = property(declaration, "defaultValue");
    variable.value = initial.is_null() ? property(empty_values, variable.type) : meaning_of(initial, name);
  }
}

bool PipelineVariables::are_changed_by(std::string_view activity_type) {
  return equal_ignoring_case(activity_type, "SetVariable") || equal_ignoring_case(activity_type, "AppendVariable");
}

const Json* PipelineVariables::find(std::string_view name) const {
  const auto found = variables_.find(ascii_lower(name));
  return found == variables_.end() ? nullptr : &found->second.value;
}

PipelineVariables::Variable& PipelineVariables::declared(const std::string& name) {
  if (const auto found = variables_.find(ascii_lower(name)); found != variables_.end()) return found->second;
  std::vector<std::string> names;
  for (const auto& [key, variable] : variables_) names.push_back(variable.name);
  throw Error("unknown-variable", "the pipeline has no variable `{}`", name)
      .hint("declare it under `variables`")
      .suggest(name, names);
}

Json PipelineVariables::meaning_of(const Json& literal, const std::string& name) {
  return literal.is_string() ? typed_value(literal, declared(name).type).value_or(literal) : literal;
}

void PipelineVariables::apply(std::string_view activity_type, const Json& input) {
  const Json& value = property(input, "value");
  if (is_deeper_than(value, limits::nesting_depth)) {
    throw Error("limit", "the value is nested more than {} deep", limits::nesting_depth);
  }
  if (flag_property(input, "setSystemVariable", false)) {
    return_value_.update(value);
    return;
  }
  Variable& variable = declared(text_property(input, "variableName"));
  if (equal_ignoring_case(activity_type, "AppendVariable")) {
    if (variable.type != "array" || !(variable.value.is_array() || variable.value.is_null())) {
      throw Error("wrong-type", "cannot append to the variable `{}`, which is not an array", variable.name);
    }
    variable.value.push_back(value);
  } else if (value.is_null() || is_of_type(value, variable.type)) {
    variable.value = value;
  } else {
    throw Error("wrong-type", "the variable `{}` is of type {}, and cannot be set to {}", variable.name, variable.type,
                pipeline_expressions::describe(value))
        .hint("convert the value, with string(), int(), bool() or json()");
  }
}

}  // namespace millrace
