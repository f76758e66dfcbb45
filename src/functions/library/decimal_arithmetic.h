#pragma once

#include <cstdint>

#include "functions/function.h"

namespace millrace {

enum class Operation : std::uint8_t { add, subtract, multiply, divide, remainder, positive_remainder };

/// Gives two exact numbers their own decimal types, and returns that of the result by Spark's rules: all the digits
/// it can need, and past 38 fewer after the point, but not fewer than 6.
TypePtr prepare_decimal_operands(Operation operation, Expression& left, Expression& right);

/// Rounds half up. Null for a zero divisor or a result that does not fit.
ArrayPtr compute_decimals(Operation operation, const Inputs& inputs);

}  // namespace millrace
