#include <cmath>

#include "functions/binder.h"
#include "functions/library/decimal_arithmetic.h"
#include "functions/library/library.h"
#include "functions/type_rules.h"
#include "types/calendar.h"
#include "types/type_names.h"

namespace millrace {
namespace {

/// Integers wrap, as in Java.
template <Operation operation, class Value>
Value wrapping(Value left, Value right) {
  using Wide = std::conditional_t<std::is_integral_v<Value>, std::uint64_t, Value>;
  if (operation == Operation::add) return static_cast<Value>(static_cast<Wide>(left) + static_cast<Wide>(right));
  if (operation == Operation::subtract) return static_cast<Value>(static_cast<Wide>(left) - static_cast<Wide>(right));
  return static_cast<Value>(static_cast<Wide>(left) * static_cast<Wide>(right));
}

template <class Value>
Value remainder_of(Value left, Value right) {
  if constexpr (std::is_integral_v<Value>) {
    return right == -1 ? 0 : left % right;  // The lowest integer over -1 would trap.
  } else {
    return std::fmod(left, right);
  }
}

template <Operation operation, class Value>
ArrayPtr compute_as(const Inputs& inputs) {
  if constexpr (operation < Operation::divide) {
    return map_slots(inputs, [](Value left, Value right) { return wrapping<operation>(left, right); });
  } else {
    return map_slots(inputs, [](Value left, Value right) -> std::optional<Value> {
      if (right == 0) return std::nullopt;
      if (operation == Operation::divide) return left / right;
      const Value remainder = remainder_of(left, right);
      if (operation == Operation::remainder || !(remainder < 0)) return remainder;
      return remainder_of(wrapping<Operation::add>(remainder, right), right);
    });
  }
}

template <Operation operation>
ArrayPtr compute(const Inputs& inputs) {
  const arrow::DataType& type = *inputs.result_type();
  if (is_decimal(type)) return compute_decimals(operation, inputs);
  if constexpr (operation == Operation::divide) {
    return compute_as<operation, double>(inputs);
  } else {
    const auto typed = [&]<class Value>(Value) { return compute_as<operation, Value>(inputs); };
    return is_integral(type) ? visit_signed(type, typed) : visit_floating(type, typed);
  }
}

/// The operands arrive unconverted, since each decimal keeps its own digits.
template <Operation operation>
Expression bind_numbers(Call& call) {
  TypePtr type = call.type;
  if (is_null_constant(call[0]) || is_null_constant(call[1])) {
    return null_constant(operation == Operation::divide && !is_decimal(*type) ? arrow::float64() : type);
  }
  if (operation == Operation::divide && !is_decimal(*type)) type = arrow::float64();
  for (Expression& operand : call.arguments)
    operand = converted(operand, is_decimal(*type) ? computing_type(operand.type()) : type);
  return call.build(is_decimal(*type) ? prepare_decimal_operands(operation, call.arguments[0], call.arguments[1])
                                      : type);
}

template <class Operator>
ArrayPtr bitwise(const Inputs& inputs) {
  return visit_signed(*inputs.result_type(), [&]<class Value>(Value) {
    return map_slots(inputs, [](Value left, Value right) { return static_cast<Value>(Operator()(left, right)); });
  });
}

template <bool only_negatives>
ArrayPtr flip_sign(const Inputs& inputs) {
  const auto typed = [&]<class Value>(Value) {
    return map_slots(inputs, [](Value value) -> Value {
      if constexpr (std::is_floating_point_v<Value>) return only_negatives ? std::abs(value) : -value;
      return only_negatives && value >= 0 ? value : static_cast<Value>(UInt128{0} - static_cast<UInt128>(value));
    });
  };
  const arrow::DataType& type = *inputs.result_type();
  if (is_decimal(type)) return typed(Int128{});
  return is_integral(type) ? visit_signed(type, typed) : visit_floating(type, typed);
}

template <Operation operation>
constexpr auto move_date = per_slot(
    [](std::int32_t days, std::int64_t count) { return wrapping<operation>(days, static_cast<std::int32_t>(count)); });

template <Operation operation>
constexpr auto move_timestamp = per_slot([](std::int64_t micros, std::int64_t milliseconds) {
  return wrapping<operation>(micros, wrapping<Operation::multiply>(milliseconds, std::int64_t{1000}));
});

/// `a + b + c` is one pass over the rows, not two.
Expression bind_joined_text(Call& call) {
  const ExpressionNode& left = call[0].node();
  constexpr std::size_t most_parts = 64;
  if (left.function == nullptr || left.function->name() != "concat" || left.arguments.size() > most_parts) {
    return call.apply("concat", call.arguments);
  }
  std::vector<Expression> parts = left.arguments;
  parts.push_back(call[1]);
  return call.apply("concat", parts);
}

constexpr auto functions = std::to_array<Function>({
    {.signature = "add(a: number, b: number) -> number",
     .doc = "The operator `+`. Integers wrap when they overflow; decimals become null.",
     .examples = {{{"add(10, 2.5)", "12.5"},
                   {"add(2147483647, 1)", "-2147483648", Basis::spark},
                   {"add(toDecimal(1.25), 1)", "2.25"}}},
     .loop = compute<Operation::add>,
     .bind = bind_numbers<Operation::add>,
     .traits = Function::cheap},
    {.signature = "add(a: string, b: string) -> string",
     .doc = "Joins two texts.",
     .examples = {{{"add('mill', 'race')", R"("millrace")"}}},
     .bind = bind_joined_text},
    {.signature = "add(day: date, days: long) -> date",
     .doc = "A later date.",
     .examples = {{{"add(toDate('2020-02-28'), 2)", R"("2020-03-01")"}}},
     .loop = move_date<Operation::add>,
     .traits = Function::cheap},
    {.signature = "add(time: timestamp, milliseconds: long) -> timestamp",
     .doc = "A later time.",
     .examples = {{{"add(toTimestamp('2021-01-02 03:04:05'), 1500)", R"("2021-01-02 03:04:06.500")"}}},
     .loop = move_timestamp<Operation::add>,
     .traits = Function::cheap},
    {.signature = "add(a: T[], b: T[]) -> T[]",
     .doc = "Joins two arrays.",
     .examples = {{{"add([1, 2], [3])", "[1,2,3]"}}},
     .bind = [](Call& call) { return call.apply("{flatten}", {call.apply("array", call.arguments)}); }},
    {.signature = "minus(a: number, b: number) -> number",
     .doc = "The operator `-`.",
     .examples = {{{"minus(20, 10L)", "10"}}},
     .loop = compute<Operation::subtract>,
     .bind = bind_numbers<Operation::subtract>,
     .traits = Function::cheap},
    {.signature = "minus(day: date, days: long) -> date",
     .doc = "An earlier date.",
     .examples = {{{"minus(toDate('2021-01-01'), 1)", R"("2020-12-31")"}}},
     .loop = move_date<Operation::subtract>,
     .traits = Function::cheap},
    {.signature = "minus(time: timestamp, milliseconds: long) -> timestamp",
     .doc = "An earlier time.",
     .examples = {{{"minus(toTimestamp('2021-01-02 03:04:05'), 5000)", R"("2021-01-02 03:04:00")"}}},
     .loop = move_timestamp<Operation::subtract>,
     .traits = Function::cheap},
    {.signature = "minus(a: date, b: date) -> integer",
     .doc = "The days from `b` to `a`.",
     .examples = {{{"minus(toDate('2021-03-01'), toDate('2021-02-01'))", "28", Basis::spark}}},
     .loop = compute_as<Operation::subtract, std::int32_t>,
     .traits = Function::cheap},
    {.signature = "minus(a: timestamp, b: timestamp) -> long",
     .doc = "The milliseconds from `b` to `a`.",
     .examples = {{{"minus(toTimestamp('2021-01-02 00:00:01.5'), toDate('2021-01-02'))", "1500"}}},
     .loop = per_slot(
         [](std::int64_t left, std::int64_t right) { return floor_divide(left, 1000) - floor_divide(right, 1000); }),
     .traits = Function::cheap},
    {.signature = "multiply(a: number, b: number) -> number",
     .doc = "The operator `*`.",
     .examples = {{{"multiply(20, 10)", "200"}, {"multiply(toDecimal(1.25), toDecimal(0.5))", "0.6250", Basis::spark}}},
     .loop = compute<Operation::multiply>,
     .bind = bind_numbers<Operation::multiply>,
     .traits = Function::cheap},
    {.signature = "divide(a: number, b: number) -> number",
     .doc = "The operator `/`. A double, or a decimal for exact numbers of which one is a decimal. Null for a zero "
            "divisor.",
     .examples = {{{"divide(7, 2)", "3.5", Basis::spark},
                   {"divide(1, 0)", "null"},
                   {"divide(toDecimal(2), 3)", "0.666667", Basis::spark}}},
     .loop = compute<Operation::divide>,
     .bind = bind_numbers<Operation::divide>,
     .traits = Function::cheap},
    {.signature = "mod(a: number, b: number) -> number",
     .doc = "The operator `%`: the remainder, with the sign of `a`. Null for a zero divisor.",
     .examples =
         {{{"mod(20, 8)", "4"}, {"mod(-20, 8)", "-4", Basis::spark}, {"mod(toDecimal(5.5), 2)", "1.50", Basis::spark}}},
     .loop = compute<Operation::remainder>,
     .bind = bind_numbers<Operation::remainder>},
    {.signature = "pMod(a: number, b: number) -> number",
     .doc = "The remainder that is never negative for a positive divisor.",
     .examples = {{{"pMod(-20, 8)", "4"}}},
     .loop = compute<Operation::positive_remainder>,
     .bind = bind_numbers<Operation::positive_remainder>},
    {.signature = "negate(value: N) -> N",
     .doc = "The operator `-` before one value.",
     .examples = {{{"negate(13)", "-13"}}},
     .loop = flip_sign<false>,
     .traits = Function::cheap},
    {.signature = "abs(value: N) -> N",
     .doc = "The value without its sign.",
     .examples = {{{"abs(-20)", "20"}, {"abs(toDecimal(-1.5))", "1.50"}}},
     .loop = flip_sign<true>,
     .traits = Function::cheap},
    {.signature = "bitwiseAnd(a: I, b: I) -> I",
     .doc = "The operator `&`.",
     .examples = {{{"bitwiseAnd(12, 10)", "8"}}},
     .loop = bitwise<std::bit_and<>>,
     .traits = Function::cheap},
    {.signature = "bitwiseOr(a: I, b: I) -> I",
     .doc = "The operator `|`.",
     .examples = {{{"bitwiseOr(12, 10)", "14"}}},
     .loop = bitwise<std::bit_or<>>,
     .traits = Function::cheap},
    {.signature = "bitwiseXor(a: I, b: I) -> I",
     .doc = "The operator `^`, which is never a power.",
     .examples = {{{"bitwiseXor(12, 10)", "6"}}},
     .loop = bitwise<std::bit_xor<>>,
     .traits = Function::cheap},
    {.signature = "bitwiseXor(a: boolean, b: boolean) -> boolean",
     .doc = "The same as `xor`.",
     .examples = {{{"bitwiseXor(true, true)", "false"}}},
     .bind = [](Call& call) { return call.apply("xor", call.arguments); }},
});

}  // namespace

Functions arithmetic_functions() { return functions; }

}  // namespace millrace
