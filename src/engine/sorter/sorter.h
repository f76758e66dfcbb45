#pragma once

#include <memory>
#include <vector>

#include "plan/step.h"

namespace millrace {

struct SortOrder {
  /// Of the output's columns, which are the input's first. One that nothing reads has Arrow's null type.
  std::vector<TypePtr> types;
  SortKeys keys;
  /// Keeps only the first of the rows with equal keys.
  bool distinct = false;
  /// Adds a last column of longs: each row's place in the input, from 0.
  bool numbers_rows = false;
  /// Gives all rows with one key in one batch.
  bool whole_groups = false;
  bool is_traced = false;
};

/// A stable sort of any size. Each morsel is sorted as it comes; past a third of `resources.memory_bytes`, those runs
/// are merged into one in the work directory. It holds two thirds at most.
std::unique_ptr<Gathering> start_sorter(SortOrder order, const Resources& resources);

}  // namespace millrace
