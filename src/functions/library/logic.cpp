#include <arrow/util/bitmap_ops.h>

#include <numeric>

#include "base/diagnostic.h"
#include "functions/binder.h"
#include "functions/frame.h"
#include "functions/gather.h"
#include "functions/library/library.h"
#include "functions/type_rules.h"
#include "types/type_names.h"

namespace millrace {
namespace {

/// A bit for each row, in whole words.
class Bits {
 public:
  static Bits valid(const arrow::Array& column, std::int64_t rows) {
    const bool is_uniform = column.null_count() == 0 || column.null_count() == column.length();
    return is_uniform ? Bits(rows, column.null_count() == 0) : Bits(rows, column.null_bitmap_data(), column.offset());
  }
  /// The rows that hold `wanted`, and so are not null.
  static Bits equal_to(bool wanted, const arrow::Array& column, std::int64_t rows) {
    Bits bits = valid(column, rows);
    if (column.null_count() == column.length()) return bits;
    const Bits values = column.length() == 1
                            ? Bits(rows, Reader<bool>(column)[0])
                            : Bits(rows, column.data()->GetValues<std::uint8_t>(1, 0), column.offset());
    bits.combine(values, [flip = wanted ? 0 : ~std::uint64_t{0}](auto is_valid, auto value) {
      return is_valid & (value ^ flip);
    });
    return bits;
  }

  template <class Operation>
  void combine(const Bits& other, Operation operation) {
    std::transform(words_.data(), words_.end(), other.words_.data(), words_.data(), operation);
  }
  void invert() { std::transform(words_.data(), words_.end(), words_.data(), std::bit_not<>()); }
  const std::uint8_t* bytes() const { return reinterpret_cast<const std::uint8_t*>(words_.data()); }
  std::shared_ptr<arrow::Buffer> finish() { return words_.finish(); }

 private:
  Bits(std::int64_t rows, bool value) { words_.append_copies(value ? ~std::uint64_t{0} : 0, (rows + 63) / 64); }
  Bits(std::int64_t rows, const std::uint8_t* bits, std::int64_t offset) : Bits(rows, false) {
    arrow::internal::CopyBitmap(bits, offset, rows, reinterpret_cast<std::uint8_t*>(words_.data()), 0);
  }

  RawBuffer<std::uint64_t> words_;
};

/// `and` is decided by a false side, and `or` by a true one, even if the other is null.
template <bool deciding>
ArrayPtr connect(const Inputs& inputs) {
  Bits decided = Bits::equal_to(deciding, *inputs[0], inputs.rows());
  decided.combine(Bits::equal_to(deciding, *inputs[1], inputs.rows()), std::bit_or<>());
  Bits known = Bits::valid(*inputs[0], inputs.rows());
  known.combine(Bits::valid(*inputs[1], inputs.rows()), std::bit_and<>());
  known.combine(decided, std::bit_or<>());
  if (!deciding) decided.invert();
  return std::make_shared<arrow::BooleanArray>(inputs.rows(), decided.finish(), known.finish());
}

template <bool wants_null>
ArrayPtr test_null(const Inputs& inputs) {
  Bits bits = Bits::valid(*inputs[0], inputs.rows());
  if (wants_null) bits.invert();
  return std::make_shared<arrow::BooleanArray>(inputs.rows(), bits.finish());
}

/// Hands the rows of a frame out to branches, so that each is computed only for the rows that reach it.
class Branches {
 public:
  explicit Branches(Frame& frame) : frame_(frame), result_(frame.rows()) {
    open_.make_room(frame.rows());
    open_.advance(frame.rows());
    std::iota(open_.data(), open_.end(), 0);
  }

  bool done() const { return open_.empty(); }

  void when(const Term& condition, const Term& value) {
    const Part truth = compute(condition, rows_of(open_));
    const RawBuffer<std::int32_t> rows = close(truth, Bits::equal_to(true, *truth.values, rows_in(truth)), nullptr);
    add(compute(value, rows_of(rows)), rows_of(rows));
  }

  void when_not_null(const Term& value) {
    const Part part = compute(value, rows_of(open_));
    close(part, Bits::valid(*part.values, rows_in(part)), &part.values);
  }

  ArrayPtr otherwise(const Term& value, const TypePtr& type) {
    add(compute(value, rows_of(open_)), rows_of(open_));
    return result_.finish(type);
  }

 private:
  /// A value for every row of the frame, or only for the rows that were asked for.
  struct Part {
    ArrayPtr values;
    bool is_whole;
  };

  static Rows rows_of(const RawBuffer<std::int32_t>& rows) {
    return {rows.data(), static_cast<std::size_t>(rows.size())};
  }
  std::int64_t rows_in(const Part& part) const { return part.is_whole ? frame_.rows() : open_.size(); }

  Part compute(const Term& term, Rows rows) {
    if (rows.empty()) return {};
    if (term.is_cheap || frame_.has_value(term) || std::ssize(rows) == frame_.rows()) return {frame_.value(term), true};
    return {Frame(frame_, rows).value(term), false};
  }

  void add(const Part& part, Rows rows) {
    if (rows.empty()) return;
    part.is_whole ? result_.add_whole(part.values, rows) : result_.add_chosen(part.values, rows);
  }

  /// Takes the marked rows out of the open ones, without a branch per row. They get `values`, if there are any.
  RawBuffer<std::int32_t> close(const Part& part, const Bits& marks, const ArrayPtr* values) {
    const std::int32_t source = values == nullptr ? 0 : result_.add_source(*values);
    RawBuffer<std::int32_t> closed;
    std::int32_t* taken = closed.make_room(open_.size());
    std::int32_t* kept = open_.data();
    std::int32_t index = 0;
    for (const std::int32_t row : rows_of(open_)) {
      const std::int32_t place = part.is_whole ? row : index++;
      const bool is_marked = bit_at(marks.bytes(), place);
      if (values != nullptr) result_.set(row, source, place);
      *taken = *kept = row;
      taken += is_marked ? 1 : 0;
      kept += is_marked ? 0 : 1;
    }
    closed.set_end(taken);
    open_.set_end(kept);
    return closed;
  }

  Frame& frame_;
  Gather result_;
  RawBuffer<std::int32_t> open_;
};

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
     .loop =
         [](const Inputs& inputs) {
           return Validity(inputs).finish(arrow::boolean(),
                                          {Bits::equal_to(false, *inputs[0], inputs.rows()).finish()});
         },
     .traits = Function::cheap},
    {.signature = "isNull(value: any) -> boolean",
     .doc = "Whether there is no value. Empty text is a value.",
     .examples = {{{"isNull('')", "false"}, {"isNull(1 / 0)", "true"}}},
     .loop = test_null<true>,
     .traits = cheap_with_nulls},
    {.signature = "notNull(value: any) -> boolean",
     .doc = "Whether there is a value.",
     .examples = {{{"notNull('')", "true", Basis::ours}}},
     .loop = test_null<false>,
     .traits = cheap_with_nulls},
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
