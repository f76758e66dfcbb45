#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "functions/expression_node.h"
#include "types/take.h"

namespace millrace {

/// A part of an evaluator's expressions. Equal parts are one step.
struct Step {
  const ExpressionNode* node;
  std::vector<const Step*> arguments;
  /// It and all below it are better computed on every row than on chosen ones.
  bool is_cheap;
};

/// A set of rows, and the values that have been computed for them. A value of one row holds for all.
class Frame {
 public:
  explicit Frame(const Batch& batch) : batch_(&batch), rows_(batch.rows) {}
  /// Some rows of another frame, in any order and with repeats. Both must outlive this one.
  Frame(Frame& parent, Rows rows) : parent_(&parent), parent_rows_(rows), rows_(std::ssize(rows)) {}

  std::int64_t rows() const { return rows_; }
  ArrayPtr value(const Step& step);
  /// The same with a row for each row, even if it is constant.
  ArrayPtr column(const Step& step);
  bool has_value(const Step& step) const { return values_.contains(&step); }

  /// Gives values to the variables of a lambda of `call`.
  void bind(const Step& call, ArrayPtr first, ArrayPtr second = nullptr);

 private:
  bool inherits(const Step& step) const;
  ArrayPtr compute(const Step& step);
  ArrayPtr call(const Step& step);

  const Batch* batch_ = nullptr;
  Frame* parent_ = nullptr;
  Rows parent_rows_;
  std::int64_t rows_;
  std::uint64_t bound_variables_ = 0;
  std::array<ArrayPtr, 2> variables_;
  std::unordered_map<const Step*, ArrayPtr> values_;
};

/// A column of `rows` rows from one that may be constant.
ArrayPtr broadcast(const ArrayPtr& column, std::int64_t rows);

}  // namespace millrace
