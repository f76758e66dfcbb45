#include <arrow/util/bitmap_ops.h>

#include "base/diagnostic.h"
#include "functions/binder.h"
#include "functions/branches.h"
#include "functions/library/library.h"
#include "functions/type_rules.h"
#include "types/type_names.h"

namespace millrace {
namespace {

/// `and` is decided by a false side, and `or` by a true one, even if the other is null.
template <bool deciding>
ArrayPtr connect(const Inputs& inputs) {
  Bits decided = Bits::equal_to(deciding, *inputs[0], inputs.rows());
  decided |= Bits::equal_to(deciding, *inputs[1], inputs.rows());
  Bits known = Bits::valid(*inputs[0], inputs.rows());
  known &= Bits::valid(*inputs[1], inputs.rows());
  known |= decided;
  if (!deciding) decided.invert();
  return std::make_shared<arrow::BooleanArray>(inputs.rows(), decided.finish(), known.finish());
}

ArrayPtr invert(const Inputs& inputs) {
  const auto data = inputs[0]->data()->Copy();
  data->buffers[1] = checked(arrow::internal::InvertBitmap(arrow::default_memory_pool(), data->buffers[1]->data(), 0,
                                                           data->offset + data->length));
  return arrow::MakeArray(data);
}

template <bool wants_null>
ArrayPtr test_null(const Inputs& inputs) {
  Bits bits = Bits::valid(*inputs[0], inputs.rows());
  if (wants_null) bits.invert();
  return std::make_shared<arrow::BooleanArray>(inputs.rows(), bits.finish());
}

ArrayPtr evaluate_case(Frame& frame, const Term& term) {
  Branches branches(frame);
  for (std::size_t index = 0; index + 1 < term.arguments.size() && !branches.done(); index += 2) {
    branches.when(*term.arguments[index], *term.arguments[index + 1]);
  }
  return branches.otherwise(*term.arguments.back(), term.node->type);
}

Expression bind_case(Call& call) {
  std::vector<Expression> conditions;
  std::vector<Expression> values;
  for (std::size_t index = 0; index < call.arguments.size(); ++index) {
    (index % 2 == 0 && index + 1 < call.arguments.size() ? conditions : values).push_back(call[index]);
  }
  if (values.size() == conditions.size()) values.push_back(null_constant());
  const TypePtr type = unify(values, "the branches");
  call.arguments.clear();
  std::size_t fallback = conditions.size();
  for (std::size_t index = 0; index < conditions.size(); ++index) {
    const Expression& condition = conditions[index];
    if (!widens_to(condition.type(), arrow::boolean())) {
      throw Error("wrong-type", "condition {} is {}, not boolean", index + 1, type_name(*condition.type()));
    }
    if (index > fallback || is_null_constant(condition)) continue;
    if (!is_constant(condition)) {
      call.arguments.insert(call.arguments.end(), {condition, values[index]});
    } else if (value_of<bool>(condition)) {
      fallback = index;
    }
  }
  call.arguments.push_back(values[fallback]);
  return call.arguments.size() == 1 ? call[0] : call.build(type);
}

ArrayPtr evaluate_coalesce(Frame& frame, const Term& term) {
  if (ArrayPtr first = frame.value(*term.arguments.front()); first->null_count() == 0) return first;
  Branches branches(frame);
  for (std::size_t index = 0; index + 1 < term.arguments.size() && !branches.done(); ++index) {
    branches.when_not_null(*term.arguments[index]);
  }
  return branches.otherwise(*term.arguments.back(), term.node->type);
}

constexpr unsigned cheap_with_nulls = Function::cheap | Function::sees_nulls;

constexpr auto functions = std::to_array<Function>({
    {.signature = "true() -> boolean",
     .doc = "The constant. The brackets tell it from a column of that name.",
     .examples = {{{"true()", "true"}}},
     .bind = [](Call&) { return boolean_constant(true); }},
    {.signature = "false() -> boolean",
     .doc = "The constant.",
     .examples = {{{"false()", "false"}}},
     .bind = [](Call&) { return boolean_constant(false); }},
    {.signature = "null() -> null",
     .doc = "No value. It fits any type.",
     .examples = {{{"null()", "null"}}},
     .bind = [](Call&) { return null_constant(); }},
    {.signature = "and(a: boolean, b: boolean) -> boolean",
     .doc = "The operator `&&`. False with null is false.",
     .examples = {{{"and(true, false)", "false"},
                   {"and(null, false)", "false", Basis::spark},
                   {"true && null", "null", Basis::spark}}},
     .loop = connect<false>,
     .traits = cheap_with_nulls},
    {.signature = "or(a: boolean, b: boolean) -> boolean",
     .doc = "The operator `||`. True with null is true.",
     .examples = {{{"or(true, false)", "true"},
                   {"or(null, true)", "true", Basis::spark},
                   {"false || null", "null", Basis::spark}}},
     .loop = connect<true>,
     .traits = cheap_with_nulls},
    {.signature = "xor(a: boolean, b: boolean) -> boolean",
     .doc = "The operator `^`: whether exactly one is true.",
     .examples = {{{"xor(true, false)", "true"}}},
     .loop = per_slot([](bool left, bool right) { return left != right; }),
     .traits = Function::cheap},
    {.signature = "not(a: boolean) -> boolean",
     .doc = "The operator `!`.",
     .examples = {{{"not(1 == 2)", "true"}}},
     .loop = invert,
     .traits = Function::cheap},
    {.signature = "isNull(value: any) -> boolean",
     .doc = "Whether there is no value. Empty text is a value.",
     .examples = {{{"isNull('')", "false"}, {"isNull(1 / 0)", "true"}}},
     .loop = test_null<true>,
     .traits = cheap_with_nulls | Function::unpadded},
    {.signature = "notNull(value: any) -> boolean",
     .doc = "Whether there is a value.",
     .examples = {{{"notNull('')", "true", Basis::ours}}},
     .loop = test_null<false>,
     .traits = cheap_with_nulls | Function::unpadded},
    {.signature = "iif(condition: boolean, then: any, otherwise: any = null) -> any",
     .doc = "One of two values, which need a common type. A null condition counts as false.",
     .examples = {{{"iif(2 > 1, 'yes', 'no')", R"("yes")"},
                   {"iif(null, 1, 2.5)", "2.5", Basis::spark},
                   {"iif(false, 1)", "null"}}},
     .bind = [](Call& call) { return call.apply("case", call.arguments); }},
    {.signature = "case(condition: any, value: any, more?: any...) -> any",
     .doc = "The value after the first true condition. An odd last argument is the fallback; else that is null.",
     .examples = {{{"case(1 > 2, 'a', 2 > 1, 'b', 'c')", R"("b")"}, {"case(1 > 2, 'a')", "null"}}},
     .lazy = evaluate_case,
     .bind = bind_case},
    {.signature = "coalesce(values: T...) -> T",
     .doc = "The first value that is not null.",
     .examples = {{{"coalesce(toString(null), 'b', 'c')", R"("b")"}}},
     .lazy = evaluate_coalesce},
    {.signature = "iifNull(values: T...) -> T",
     .doc = "The same as `coalesce`.",
     .examples = {{{"iifNull(null, 20, 40)", "20"}}},
     .lazy = evaluate_coalesce},
});

}  // namespace

Functions logic_functions() { return functions; }

}  // namespace millrace
