#include "base/diagnostic.h"
#include "functions/binder.h"
#include "functions/gather.h"
#include "functions/library/library.h"
#include "functions/library/ordering.h"
#include "functions/vector_loops.h"
#include "types/type_names.h"

namespace millrace {
namespace {

/// The commonest test of all, worth having its constant in registers.
ArrayPtr equal_to_text(const Inputs& inputs, std::string_view wanted) {
  const TextStart start(wanted);
  if (wanted.size() <= 8) return map_slots(inputs, [start](std::string_view text) { return start.matches(text); });
  return map_slots(inputs, [start, wanted](std::string_view text) { return start.matches(text) && text == wanted; });
}

template <Comparison comparison>
ArrayPtr test(const Inputs& given) {
  const Inputs inputs = comparable(given);
  const auto holds = [](auto left, auto right) {
    return comparison == Comparison::equal ? same(left, right) : before(left, right);
  };
  if (is_decimal(*inputs[0]->type()))
    return map_slots(inputs, [&](Int128 left, Int128 right) { return holds(left, right); });
  if (!arrow::is_binary_like(inputs[0]->type_id())) {
    return Validity(inputs).finish(arrow::boolean(),
                                   {compare_numbers(comparison, *inputs[0], *inputs[1], inputs.rows()).finish()});
  }
  if (comparison == Comparison::equal && inputs.is_constant(1)) return equal_to_text(inputs, TextReader(*inputs[1])[0]);
  return map_slots(inputs, [&](std::string_view left, std::string_view right) { return holds(left, right); });
}

ArrayPtr same_or_both_null(const Inputs& inputs) {
  const ArrayPtr verdicts = test<Comparison::equal>(inputs);
  const Reader<bool> are_equal(*verdicts);
  const ValidityReader left(*inputs[0]);
  const ValidityReader right(*inputs[1]);
  FixedWriter result(inputs.rows(), sizeof(bool));
  for (std::int64_t row = 0; row < inputs.rows(); ++row)
    result.values<bool>()[row] = left[row] == right[row] && (!left[row] || are_equal[row]);
  Validity never_null(inputs.rows());
  return result.finish(arrow::boolean(), never_null);
}

ArrayPtr three_way(const Inputs& given) {
  const Inputs inputs = comparable(given);
  return visit_comparable(*inputs[0]->type(), [&]<class Value>(Value) {
    return map_slots(inputs, [](Value left, Value right) {
      return std::int32_t{before(right, left)} - std::int32_t{before(left, right)};
    });
  });
}

Expression bind_ordered(Call& call) {
  if (arrow::is_nested(call[0].type()->id())) throw Error("wrong-type", "{} has no order", type_name(*call[0].type()));
  return call.build(call.type);
}

template <bool wants_greatest>
ArrayPtr extreme(const Inputs& given) {
  const Inputs inputs = comparable(given);
  Gather result(inputs.rows());
  std::vector<ValidityReader> valid;
  for (const ArrayPtr& column : given.columns()) {
    result.add_source(column);
    valid.emplace_back(*column);
  }
  visit_comparable(*inputs[0]->type(), [&]<class Value>(Value) {
    std::vector<Reader<Value>> values;
    for (const ArrayPtr& column : inputs.columns()) values.emplace_back(*column);
    for (std::int32_t row = 0; row < inputs.rows(); ++row) {
      std::int32_t best = 0;
      for (std::int32_t index = 1; index < std::ssize(values); ++index) {
        const bool is_better =
            before(values[wants_greatest ? best : index][row], values[wants_greatest ? index : best][row]);
        if (valid[index][row] && (is_better || !valid[best][row])) best = index;
      }
      result.set(row, best, row);
    }
  });
  return result.finish(inputs.result_type());
}

constexpr auto functions = std::to_array<Function>({
    {.signature = "equals(a: T, b: T) -> boolean",
     .doc = "The operator `==`. Null if either is null; `===` instead takes two nulls as equal and is never null.",
     .examples = {{{"equals('a', 'A')", "false"},
                   {"equals(2, 2.0)", "true"},
                   {"null == null", "null"},
                   {"null === null", "true", Basis::ours}}},
     .loop = test<Comparison::equal>,
     .traits = Function::cheap},
    {.signature = "{same}(a: T, b: T) -> boolean",
     .loop = same_or_both_null,
     .bind =
         [](Call& call) {
           if (!is_null_constant(call[0]) && !is_null_constant(call[1])) return call.build(call.type);
           return call.apply("isNull", {call[is_null_constant(call[0]) ? 1 : 0]});
         },
     .traits = Function::cheap | Function::sees_nulls},
    {.signature = "notEquals(a: T, b: T) -> boolean",
     .doc = "The operator `!=`.",
     .examples = {{{"notEquals(12, 24)", "true"}}},
     .bind = [](Call& call) { return call.apply("not", {call.apply("equals", call.arguments)}); }},
    {.signature = "equalsIgnoreCase(a: string, b: string) -> boolean",
     .doc = "The operator `<=>`.",
     .examples = {{{"equalsIgnoreCase('Größe', 'GRÖßE')", "true"}}},
     .bind =
         [](Call& call) {
           return call.apply("equals", {call.apply("lower", {call[0]}), call.apply("lower", {call[1]})});
         }},
    {.signature = "lesser(a: T, b: T) -> boolean",
     .doc = "The operator `<`. Text goes by code point, and NaN is above every other number.",
     .examples = {{{"lesser(12, 24)", "true"},
                   {"lesser('a', 'B')", "false", Basis::spark},
                   {"1.0 < sqrt(-1)", "true", Basis::spark}}},
     .loop = test<Comparison::lesser>,
     .bind = bind_ordered,
     .traits = Function::cheap},
    {.signature = "lesserOrEqual(a: T, b: T) -> boolean",
     .doc = "The operator `<=`.",
     .examples = {{{"lesserOrEqual(12, 12)", "true"}}},
     .bind = [](Call& call) { return call.apply("not", {call.apply("lesser", {call[1], call[0]})}); }},
    {.signature = "greater(a: T, b: T) -> boolean",
     .doc = "The operator `>`.",
     .examples = {{{"greater(toTimestamp('2021-01-02 03:04:05'), toDate('2021-01-02'))", "true"}}},
     .bind = [](Call& call) { return call.apply("lesser", {call[1], call[0]}); }},
    {.signature = "greaterOrEqual(a: T, b: T) -> boolean",
     .doc = "The operator `>=`.",
     .examples = {{{"greaterOrEqual('otter', 'ott')", "true"}}},
     .bind = [](Call& call) { return call.apply("not", {call.apply("lesser", call.arguments)}); }},
    {.signature = "between(value: T, low: T, high: T) -> boolean",
     .doc = "Whether the value is in the range, its ends included.",
     .examples = {{{"between(5, 5, 24)", "true"}}},
     .bind =
         [](Call& call) {
           return call.apply("and", {call.apply("lesserOrEqual", {call[1], call[0]}),
                                     call.apply("lesserOrEqual", {call[0], call[2]})});
         }},
    {.signature = "compare(a: T, b: T) -> integer",
     .doc = "-1, 0 or 1, as `a` is below, equal to or above `b`.",
     .examples = {{{"compare(12, 24)", "-1"}}},
     .loop = three_way,
     .bind = bind_ordered,
     .traits = Function::cheap},
    {.signature = "greatest(values: T...) -> T",
     .doc = "The largest value that is not null.",
     .examples = {{{"greatest(10, toInteger(null), 20)", "20"}}},
     .loop = extreme<true>,
     .bind = bind_ordered,
     .traits = Function::sees_nulls},
    {.signature = "least(values: T...) -> T",
     .doc = "The smallest value that is not null.",
     .examples = {{{"least(toString(null), 'b', 'a')", R"("a")", Basis::spark}}},
     .loop = extreme<false>,
     .bind = bind_ordered,
     .traits = Function::sees_nulls},
});

}  // namespace

Functions comparison_functions() { return functions; }

}  // namespace millrace
