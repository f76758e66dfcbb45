#pragma once

#include <vector>

#include "engine/grouping/grouping.h"
#include "functions/reductions.h"
#include "transforms/derive.h"

/// What aggregate, pivot and window have in common.
namespace millrace {

/// The entries of a clause such as `groupBy`: columns, `name = value` and patterns.
std::vector<Derived> bind_keys(Binding& binding, std::string_view clause);

/// Each `name = value` and pattern among `nodes`. They may call for `reductions`.
std::vector<Derived> bind_results(Binding& binding, const std::vector<const script::Node*>& nodes,
                                  Reductions& reductions);

/// A row for each group of `input`, with the keys and then the results as its columns.
Stream aggregated(Binding& binding, const Stream& input, const std::vector<Derived>& keys,
                  const std::vector<Derived>& results, const Reductions& reductions, bool is_promised_sorted = false);

StepPtr group_step(Grouping grouping, bool is_ordered);
StepPtr load_group_step(const Json& json);

}  // namespace millrace
