#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "functions/expression.h"
#include "plan/step.h"

namespace millrace {

struct JoinKey {
  int left = 0;
  int right = 0;
  bool matches_null = false;
};

/// The output has the left's columns, the right's, and whether the row is a match. Rows come in the left's order, a
/// row's matches in the right's, and last the right's rows that matched none.
struct Join {
  /// The types of a side's columns, with Arrow's null type for those that are not given out, or not even read.
  struct Side {
    std::vector<TypePtr> given;
    std::vector<TypePtr> read;
  };

  Side left;
  Side right;
  std::vector<JoinKey> keys;
  /// What a pair with equal keys must also meet. It reads the output's columns.
  std::optional<Expression> condition;
  bool keeps_left = false;
  bool keeps_right = false;
  bool first_match_only = false;
  /// The left comes in the order of the keys. Only speed depends on it.
  bool left_is_ordered = false;

  SortKeys left_keys() const;
  SortKeys right_keys() const;
};

/// Port 0 gathers the right, and the left then streams.
std::unique_ptr<Gathering> start_join(Join join, const Resources& resources);

}  // namespace millrace
