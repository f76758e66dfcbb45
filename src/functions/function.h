#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "functions/expression_node.h"

namespace millrace {

class Frame;
struct Call;
struct Term;

/// Who says that an example is right: Data Factory's manual, Spark, on which it runs, or our own decision.
enum class Basis : std::uint8_t { adf, spark, ours };

struct Example {
  std::string_view expression;
  /// As `millrace eval --json` prints it.
  std::string_view value;
  Basis basis = Basis::adf;
};

/// One overload of a function. This feeds the binder, the manual and the tests.
struct Function {
  /// `name(a: type, b: const type = default, c?: type, more: type...) -> type`.
  /// `T`, `K` and `V` stand for any one type, `N` for one number type, `I` for one integer type and `D` for date or
  /// timestamp; arguments are widened to it. `any` and `number` are left as they are. A `const` parameter is a setting,
  /// which `prepare` compiles. A `fixed` one must be known before any row is read.
  std::string_view signature;
  std::string_view doc;
  std::array<Example, 4> examples;

  /// The body is one of these four, though `bind` may also adjust a call of one of the others.
  ArrayPtr (*loop)(const Inputs&) = nullptr;
  /// Sees settings as constants: where one differs from row to row, it is called for each value.
  Kernel (*prepare)(const ExpressionNode& call) = nullptr;
  /// Evaluates its own arguments, on the rows that it chooses.
  ArrayPtr (*lazy)(Frame&, const Term&) = nullptr;
  /// Gives the expression that the call stands for.
  Expression (*bind)(Call&) = nullptr;

  enum Trait : std::uint8_t {
    none = 0,
    sees_nulls = 1,   ///< A null argument need not make the result null.
    cheap = 2,        ///< Cannot fail, and costs less than picking out the rows that need it.
    varies = 4,       ///< Each call gives other values.
    counts_rows = 8,  ///< Depends on the place of the row in its stream.
    unpadded = 16,    ///< Does not read past the end of text, which saves a copy of any that lacks padding.
  };
  unsigned traits = none;

  bool has(Trait trait) const { return (traits & trait) != 0; }
  constexpr std::string_view name() const { return signature.substr(0, signature.find('(')); }
};

using Functions = std::span<const Function>;

/// A body for one row; see `map_rows`.
template <class Body>
constexpr auto per_row(Body /*body*/) {
  return +[](const Inputs& inputs) { return map_rows(inputs, Body{}); };
}

template <class Body>
constexpr auto per_slot(Body /*body*/) {
  return +[](const Inputs& inputs) { return map_slots(inputs, Body{}); };
}

}  // namespace millrace
