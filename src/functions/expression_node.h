#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "functions/expression.h"
#include "types/row_loop.h"

namespace millrace {

struct Function;

/// A loop with its patterns compiled. Threads share it.
using Kernel = std::function<ArrayPtr(const Inputs&)>;

struct ExpressionNode {
  enum class Kind : std::uint8_t { column, constant, field, variable, call };

  Kind kind;
  TypePtr type;
  /// Of a column or a field. The number of a variable, or of the first of the two that a call gives to its lambdas.
  int position = 0;
  ArrayPtr value;
  const Function* function = nullptr;
  std::vector<Expression> arguments;
  /// Empty for a call that picks its own rows, or whose settings differ from row to row.
  Kernel kernel;

  /// For `columns()` and its kin, the values that the array stands for in a list of arguments.
  std::vector<Expression> spread;
  /// A bit for each lambda variable that it needs from outside.
  std::uint64_t free_variables = 0;
  bool reads_columns = false;
  bool varies = false;
  int height = 1;
};

/// A call whose arguments already have the types that the function takes. It is folded if it can be.
Expression make_call(const Function& function, std::vector<Expression> arguments, TypePtr type, int first_variable = 0);
Expression make_variable(int number, TypePtr type);
/// The bits of the two variables that start at this number.
constexpr std::uint64_t variable_pair(int first) { return std::uint64_t{3} << first; }

Expression make_struct(const std::vector<std::pair<std::string, Expression>>& fields);
/// A struct of the values. It is never null, so a reducer does not skip a null that is inside it.
Expression boxed(const std::vector<Expression>& values);
/// An array of one item, which keeps its exact type.
Expression as_array(const Expression& item);

Expression array_constant(const ArrayPtr& items);
Expression null_constant(const TypePtr& type = arrow::null());
Expression text_constant(std::string_view text);
Expression boolean_constant(bool value);
Expression integer_constant(std::int32_t value);
Expression long_constant(std::int64_t value);

inline bool is_constant(const Expression& expression) {
  return expression.node().kind == ExpressionNode::Kind::constant;
}
inline bool is_null_constant(const Expression& expression) {
  return is_constant(expression) && expression.node().value->null_count() > 0;
}

/// The value of a constant of that layout.
template <class Value>
Value value_of(const Expression& constant) {
  return Reader<Value>(*constant.node().value)[0];
}

}  // namespace millrace
