#pragma once

#include <vector>

#include "functions/expression.h"
#include "types/number_types.h"

/// How types meet. Numbers widen as in Spark: byte, short, integer, long, decimal, float, double.
namespace millrace {

/// The narrowest type that both widen to, or nothing. The null type widens to any, and a date to a timestamp.
TypePtr common_type(const TypePtr& left, const TypePtr& right);
bool widens_to(const TypePtr& from, const TypePtr& to);

/// The digits of a decimal, or those that hold any value of an integer type.
DecimalShape decimal_shape_of(const arrow::DataType& type);

/// Of an array's items or a map's values.
const TypePtr& item_type(const arrow::DataType& collection);
const TypePtr& key_type(const arrow::DataType& map);

/// The expression as a value of `type`, by the rules of the `to` functions.
Expression converted(const Expression& expression, const TypePtr& type);

/// Converts all the values to their common type, or throws an `Error` that says what `they` are.
TypePtr unify(std::vector<Expression>& values, std::string_view they);

}  // namespace millrace
