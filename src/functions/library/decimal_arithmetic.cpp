#include "functions/library/decimal_arithmetic.h"

#include <arrow/util/basic_decimal.h>

#include <algorithm>

#include "functions/type_rules.h"

namespace millrace {
namespace {

using Wide = arrow::BasicDecimal256;

DecimalShape shape_of_operand(const Expression& operand) {
  if (is_decimal(*operand.type()) || !is_constant(operand) || is_null_constant(operand))
    return decimal_shape_of(*operand.type());
  // A literal counts for its own digits, so `price * 2` does not claim ten more.
  const Int128 size = magnitude_of(value_of<std::int64_t>(converted(operand, arrow::int64())));
  return {std::max(1, static_cast<int>(std::ranges::upper_bound(powers_of_ten, size) - powers_of_ten.begin())), 0};
}

DecimalShape exact_result(Operation operation, DecimalShape left, DecimalShape right) {
  const int left_whole = left.precision - left.scale;
  const int right_whole = right.precision - right.scale;
  const int scale = std::max(left.scale, right.scale);
  if (operation == Operation::add || operation == Operation::subtract)
    return {std::max(left_whole, right_whole) + scale + 1, scale};
  if (operation == Operation::multiply) return {left.precision + right.precision + 1, left.scale + right.scale};
  if (operation != Operation::divide) return {std::min(left_whole, right_whole) + scale, scale};
  const int quotient_scale = std::max(6, left.scale + right.precision + 1);
  return {left_whole + right.scale + quotient_scale, quotient_scale};
}

/// The two widths that `compute` works in.
Int128 scaled_up(Int128 value, int digits) { return value * powers_of_ten[digits]; }
Wide scaled_up(const Wide& value, int digits) { return value.IncreaseScaleBy(digits); }

Wide widened(Int128 value) {
  return Wide(arrow::BasicDecimal128(static_cast<std::int64_t>(value >> 64), static_cast<std::uint64_t>(value)));
}

Int128 remainder_of(Int128 left, Int128 right) { return left % right; }
Wide remainder_of(const Wide& left, const Wide& right) { return left + -(left / right * right); }

std::optional<Int128> fitted(Int128 value, int scale, DecimalShape shape) { return shape.fit(value, scale); }
std::optional<Int128> fitted(Wide value, int scale, DecimalShape shape) {
  value = value.ReduceScaleBy(scale - shape.scale, /*round=*/true);
  if (!value.FitsInPrecision(shape.precision)) return std::nullopt;
  const auto words = value.little_endian_array();
  return static_cast<Int128>((UInt128{words[1]} << 64) | words[0]);
}

struct Shapes {
  DecimalShape left;
  DecimalShape right;
  DecimalShape result;

  /// Digits to add to a dividend, so that the quotient has one to round by.
  int dividend_shift() const { return result.scale + 1 + right.scale - left.scale; }
};

template <class Number>
std::optional<Int128> compute(Operation operation, Number left, Number right, const Shapes& shapes) {
  if (operation == Operation::multiply)
    return fitted(left * right, shapes.left.scale + shapes.right.scale, shapes.result);
  const Number zero = 0;
  if (operation >= Operation::divide && right == zero) return std::nullopt;
  if (operation == Operation::divide)
    return fitted(scaled_up(left, shapes.dividend_shift()) / right, shapes.result.scale + 1, shapes.result);
  const int scale = std::max(shapes.left.scale, shapes.right.scale);
  left = scaled_up(left, scale - shapes.left.scale);
  right = scaled_up(right, scale - shapes.right.scale);
  if (operation == Operation::add) return fitted(left + right, scale, shapes.result);
  if (operation == Operation::subtract) return fitted(left + -right, scale, shapes.result);
  const Number remainder = remainder_of(left, right);
  const bool is_lifted = operation == Operation::positive_remainder && remainder < zero;
  return fitted(is_lifted ? remainder_of(remainder + right, right) : remainder, scale, shapes.result);
}

}  // namespace

TypePtr prepare_decimal_operands(Operation operation, Expression& left, Expression& right) {
  const DecimalShape first = shape_of_operand(left);
  const DecimalShape second = shape_of_operand(right);
  left = converted(left, arrow::decimal128(first.precision, first.scale));
  right = converted(right, arrow::decimal128(second.precision, second.scale));
  const auto [precision, scale] = exact_result(operation, first, second);
  if (precision <= max_decimal_precision) return arrow::decimal128(precision, scale);
  return arrow::decimal128(max_decimal_precision,
                           std::max(max_decimal_precision - (precision - scale), std::min(scale, 6)));
}

ArrayPtr compute_decimals(Operation operation, const Inputs& inputs) {
  const Shapes shapes{DecimalShape::of(*inputs[0]->type()), DecimalShape::of(*inputs[1]->type()),
                      DecimalShape::of(*inputs.result_type())};
  const int shift =
      operation == Operation::divide ? shapes.dividend_shift() : std::abs(shapes.left.scale - shapes.right.scale);
  // Operands below this cannot overflow 128 bits on the way.
  const Int128 small = powers_of_ten[std::clamp(37 - shift, 0, 18)] - 1;
  constexpr int wide_digits = 76;
  const Int128 largest_dividend =
      powers_of_ten[operation == Operation::divide ? std::clamp(wide_digits - shift, 0, max_decimal_precision)
                                                   : max_decimal_precision];
  return map_rows(inputs, [&](Int128 left, Int128 right) -> std::optional<Int128> {
    if (magnitude_of(left) < small && magnitude_of(right) < small) return compute(operation, left, right, shapes);
    if (magnitude_of(left) >= largest_dividend) return std::nullopt;
    return compute(operation, widened(left), widened(right), shapes);
  });
}

}  // namespace millrace
