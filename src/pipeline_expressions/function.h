#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "base/json.h"
#include "pipeline_expressions/context.h"
#include "pipeline_expressions/syntax.h"

namespace millrace::pipeline_expressions {

/// A call's arguments, each evaluated when first asked for. The typed getters fail on another type.
class Arguments {
 public:
  Arguments(const Node& call, const Context& context) : call_(call), context_(context), values_(call.children.size()) {}

  std::size_t size() const { return values_.size(); }
  const Context& context() const { return context_; }
  std::string_view function_name() const;

  const Json& value(std::size_t index);
  const std::string& text(std::size_t index);
  std::string text_or(std::size_t index, std::string_view fallback);
  const Json& number(std::size_t index);
  std::int64_t integer(std::size_t index);
  bool boolean(std::size_t index);
  const Json::array_t& array(std::size_t index);

  /// `wanted` completes "needs ...".
  Error wrong(std::size_t index, std::string_view wanted);

 private:
  struct Value {
    const Json* found = nullptr;
    Json storage;
  };

  const Node& call_;
  const Context& context_;
  std::vector<Value> values_;
};

struct Function {
  /// `name(required, optional?)` or `name(first, ...)`.
  std::string_view signature;
  Json (*body)(Arguments&) = nullptr;
  /// In place of a body, for a value of the context.
  const Json& (*lend)(Arguments&) = nullptr;

  std::string_view name() const { return signature.substr(0, signature.find('(')); }
  bool accepts(std::size_t argument_count) const;
};

std::map<std::string, Function> functions_by_lower_case_name();

/// Names ignore case. Fails, suggesting the nearest, on an unknown one.
const Function& function_named(const Span& name);

std::vector<Function> accessor_functions();
std::vector<Function> collection_functions();
std::vector<Function> conversion_functions();
std::vector<Function> date_functions();
std::vector<Function> logical_functions();
std::vector<Function> math_functions();
std::vector<Function> string_functions();

/// The result lies in the node, in the context or in `storage`.
const Json& evaluate_node(const Node& node, const Context& context, Json& storage);

/// Fails past the limit on a value's size, which nested calls could otherwise double again and again.
void check_text_size(std::size_t bytes);

}  // namespace millrace::pipeline_expressions
