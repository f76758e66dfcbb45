#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "functions/expression_node.h"
#include "types/take.h"

namespace millrace {

/// A part of an evaluator's expressions. Equal parts are one term.
struct Term {
  const ExpressionNode* node;
  std::vector<const Term*> arguments;
  /// It and all below it are better computed on every row than on chosen ones.
  bool is_cheap;
};

/// A set of rows, and the values that have been computed for them. A value of one row holds for all.
class Frame {
 public:
  Frame(const Batch& batch, std::int64_t first_row) : batch_(&batch), first_row_(first_row), rows_(batch.rows) {}
  /// Some rows of another frame, in any order and with repeats. Both must outlive this one.
  Frame(Frame& parent, Rows rows) : parent_(&parent), parent_rows_(rows), rows_(std::ssize(rows)) {}

  std::int64_t rows() const { return rows_; }
  ArrayPtr value(const Term& term);
  /// The same with a row for each row, even if it is constant.
  ArrayPtr column(const Term& term);
  bool has_value(const Term& term) const { return values_.contains(&term); }

  /// The place of each row in the stream, from 0.
  ArrayPtr row_numbers() const;

  /// Gives values to the variables of a lambda of `call`.
  void bind(const Term& call, ArrayPtr first, ArrayPtr second = nullptr);

 private:
  bool inherits(const Term& term) const;
  ArrayPtr compute(const Term& term);
  ArrayPtr call(const Term& term);

  const Batch* batch_ = nullptr;
  std::int64_t first_row_ = 0;
  Frame* parent_ = nullptr;
  Rows parent_rows_;
  std::int64_t rows_;
  std::uint64_t bound_variables_ = 0;
  std::array<ArrayPtr, 2> variables_;
  std::unordered_map<const Term*, ArrayPtr> values_;
};

/// A column of `rows` rows from one that may be constant.
ArrayPtr broadcast(const ArrayPtr& column, std::int64_t rows);

}  // namespace millrace
