#pragma once

#include <string>
#include <vector>

#include "engine/sorter/sorter.h"
#include "transforms/binder.h"

namespace millrace {

struct ListedKey {
  std::string column;
  bool descending;
};

/// `age desc, birth_day`
std::vector<ListedKey> parse_sort_list(const std::string& list);

struct SortValue {
  Expression value;
  bool descending;
  bool nulls_first;
};

inline bool is_sort_clause(const script::Node& node) { return node.is_call("asc") || node.is_call("desc"); }
/// `asc(value, nullsFirst)` or `desc(value, nullsFirst)`. Nulls are first unless it, or `nulls_low`, says otherwise.
SortValue bind_sort_clause(const script::Node& node, const Scope& scope, std::optional<bool> nulls_low = {});
void ignore_case(std::vector<SortValue>& values, const Scope& scope);

/// As `keys_at_hand`.
SortKeys sort_keys_at_hand(Binding& binding, Stream& stream, const std::vector<SortValue>& values);
/// There is no step if the rows are known to be in that order.
Stream sorted_by(Binding& binding, const Stream& input, const SortKeys& keys);

void to_json(Json& json, const SortKey& key);
void from_json(const Json& json, SortKey& key);

StepPtr sort_step(SortOrder order);
StepPtr load_sort_step(const Json& json);

}  // namespace millrace
