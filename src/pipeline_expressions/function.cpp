#include "pipeline_expressions/function.h"

#include <algorithm>
#include <map>

#include "base/limits.h"
#include "base/text.h"
#include "pipeline_expressions/value.h"

namespace millrace::pipeline_expressions {

std::map<std::string, Function> functions_by_lower_case_name() {
  std::map<std::string, Function> functions;
  for (const auto family : {accessor_functions, collection_functions, conversion_functions, date_functions,
                            logical_functions, math_functions, string_functions}) {
    for (const Function& function : family()) functions.emplace(ascii_lower(function.name()), function);
  }
  return functions;
}

std::string_view Arguments::function_name() const { return call_.function->name(); }

const Json& Arguments::value(std::size_t index) {
  Value& value = values_.at(index);
  if (value.found == nullptr) value.found = &evaluate_node(call_.children[index], context_, value.storage);
  return *value.found;
}

const std::string& Arguments::text(std::size_t index) {
  if (!value(index).is_string()) throw wrong(index, "a string");
  return value(index).get_ref<const std::string&>();
}

std::string Arguments::text_or(std::size_t index, std::string_view fallback) {
  return index < size() ? text(index) : std::string(fallback);
}

const Json& Arguments::number(std::size_t index) {
  if (!value(index).is_number()) throw wrong(index, "a number");
  return value(index);
}

std::int64_t Arguments::integer(std::size_t index) {
  const Json& given = value(index);
  if (!given.is_number_integer() || (given.is_number_unsigned() && given.get<std::int64_t>() < 0)) {
    throw wrong(index, "an integer of 64 bits");
  }
  return given;
}

bool Arguments::boolean(std::size_t index) {
  if (!value(index).is_boolean()) throw wrong(index, "a boolean");
  return value(index);
}

const Json::array_t& Arguments::array(std::size_t index) {
  if (!value(index).is_array()) throw wrong(index, "an array");
  return value(index).get_ref<const Json::array_t&>();
}

Error Arguments::wrong(std::size_t index, std::string_view wanted) {
  return Error("wrong-arguments", "`{}` needs {} here, not {}", function_name(), wanted, describe(value(index)))
      .at(call_.children[index].span);
}

bool Function::accepts(std::size_t argument_count) const {
  const auto count = [this](char symbol) { return static_cast<std::size_t>(std::ranges::count(signature, symbol)); };
  const std::size_t listed = signature.ends_with("()") ? 0 : count(',') + 1;
  if (signature.ends_with("...)")) return argument_count >= listed - 1;
  return argument_count >= listed - count('?') && argument_count <= listed;
}

const Function& function_named(const Span& name) {
  static const std::map<std::string, Function> functions = functions_by_lower_case_name();
  const std::string key = ascii_lower(name.text());
  if (const auto found = functions.find(key); found != functions.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(functions.size());
  for (const auto& [lower, function] : functions) names.emplace_back(function.name());
  throw Error("unknown-function", "there is no function `{}`", name.text()).at(name).suggest(name.text(), names);
}

void check_text_size(std::size_t bytes) {
  if (bytes > limits::value_bytes) throw Error("limit", "the result would be over {} MiB", limits::value_bytes >> 20);
}

}  // namespace millrace::pipeline_expressions
