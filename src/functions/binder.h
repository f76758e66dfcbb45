#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "functions/binding.h"
#include "functions/function.h"

namespace millrace {

/// Binds one expression. A function that looks at the stream, or takes a lambda, does so through this.
class Binder {
 public:
  explicit Binder(const Scope& scope) : scope_(scope) {}

  const Scope& scope() const { return scope_; }
  Expression bind(const script::Node& node);

  /// Calls a function by name, choosing among its overloads.
  Expression apply(std::string_view name, const std::vector<Expression>& arguments);

  struct Variable {
    std::string_view name;
    TypePtr type;
  };
  /// Binds the body of a lambda that has one or two variables.
  Expression bind_lambda(const script::Node& body, std::vector<Variable> variables);
  /// The number of the first variable of a lambda that starts here.
  int next_variable() const { return 2 * static_cast<int>(lambdas_.size()); }

 private:
  Expression bind_node(const script::Node& node);
  Expression bind_column(const script::Node& node) const;
  Expression bind_parameter(const script::Node& node);
  Expression bind_local(const script::Node& node);
  /// Binds what a local or a parameter stands for, once.
  Expression bind_named(const std::string& name, const script::Node& value);
  Expression bind_variable(const script::Node& node) const;
  Expression bind_pattern_symbol(const script::Node& node) const;
  Expression bind_structure(const script::Node& node);
  Expression bind_call(std::string_view name, const script::Node& node);
  Expression bind_cached_lookup(const script::Node& node);
  Expression bind_library_call(const script::Node& function, const script::Node& call);
  Expression choose_overload(std::string_view name, const std::vector<Expression>& arguments,
                             const script::Node* written);

  const Scope& scope_;
  std::vector<std::vector<Variable>> lambdas_;
  std::map<std::string, Expression> named_;
  std::set<std::string> being_bound_;
  /// `i1`, `i2` and so on, inside a library's function.
  const std::vector<Expression>* library_arguments_ = nullptr;
  int depth_ = 0;
};

/// A call whose overload has been chosen, as `Function::bind` sees it.
struct Call {
  const Function& function;
  Binder& binder;
  /// Converted to the types of the signature. Lambdas are not among them.
  std::vector<Expression> arguments;
  /// What the signature says, if it says.
  TypePtr type;
  /// The call in the script, for its lambdas.
  const script::Node* written;

  const Expression& operator[](std::size_t index) const { return arguments[index]; }
  Expression apply(std::string_view name, const std::vector<Expression>& values) const {
    return binder.apply(name, values);
  }
  /// A call of the function's own body on `arguments`.
  Expression build(const TypePtr& result) const { return make_call(function, arguments, result); }
  /// The value of a `fixed` string; empty if it is null or was left out.
  std::string text(std::size_t index) const;
};

/// Of a struct, or of the structs of an array. An exact name wins over one that differs in case.
std::optional<Expression> find_field(const Expression& parent, std::string_view name);

/// The values as an array, which spreads out again in a list of arguments. Values of mixed types become text.
Expression spread_of(Binder& binder, std::vector<Expression> values);

Expression bind_number(const std::string& written);

}  // namespace millrace
