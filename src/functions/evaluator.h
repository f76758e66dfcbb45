#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "functions/expression.h"

namespace millrace {

/// Computes several expressions over batches, sharing what they have in common. Threads may share one.
class Evaluator {
 public:
  explicit Evaluator(std::vector<Expression> expressions);

  /// One column of `batch.rows` rows for each expression.
  std::vector<ArrayPtr> evaluate(const Batch& batch, std::int64_t first_row = 0) const;

  /// Whether `evaluate` must be told how many rows came before the batch, as `nextSequence` and `random` need.
  bool counts_rows() const;

 private:
  struct Program;
  std::shared_ptr<const Program> program_;
};

}  // namespace millrace
