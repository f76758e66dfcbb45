#pragma once

#include <cstdint>
#include <span>
#include <variant>

#include "types/keys.h"

/// What every aggregate and window function comes down to. A reducer turns the values of some rows into a state, and
/// states merge in row order. States are columns, so they sort, spill and travel as any rows do. Null values are
/// skipped, and with none left the state is null.
namespace millrace {

enum class Reducer : std::uint8_t {
  count,
  sum,        ///< Of longs, doubles or decimals.
  moments,    ///< Of doubles: their count, then the sums of the 2nd, 3rd and 4th powers of their deviations.
  comoments,  ///< Of structs of two doubles: their count, and the sum of the products of their deviations.
  min,
  max,
  first,
  last,
  collect,  ///< Of arrays: all their items.
  top,      ///< Of arrays of (value, weight, count): so many of the heaviest items.
};

/// The rows from `begin` up to `end`. In a list of them, neither ever goes back.
struct Stretch {
  std::int64_t begin;
  std::int64_t end;
};

/// The sets of rows to reduce: groups, or stretches that may overlap.
using RowSets = std::variant<const Groups*, std::span<const Stretch>>;

/// Each gives a state for each set.
ArrayPtr reduce_values(Reducer reducer, const ArrayPtr& values, RowSets sets);
ArrayPtr merge_states(Reducer reducer, const ArrayPtr& states, RowSets sets);

TypePtr result_type(Reducer reducer, const TypePtr& value_type);
ArrayPtr results_of(Reducer reducer, const ArrayPtr& states, const TypePtr& value_type);

}  // namespace millrace
