#include "engine/grouping/grouping.h"

#include "types/concatenate.h"

namespace millrace {
namespace {

Batch by_group(const Grouping& grouping, Batch batch, const Groups& groups,
               ArrayPtr (*reduce)(Reducer, const ArrayPtr&, RowSets)) {
  const std::vector<std::int32_t> first_rows = groups.first_rows();
  for (int value = -grouping.keys; ArrayPtr& column : batch.columns) {
    if (value < 0 || value >= std::ssize(grouping.reducers)) {
      if (groups.count < batch.rows) column = take(column, first_rows);
    } else if (grouping.types[value]->id() == arrow::Type::NA) {
      column = unread_column(groups.count);
    } else {
      column = reduce(grouping.reducers[value], column, &groups);
    }
    ++value;
  }
  return {std::move(batch.columns), groups.count};
}

}  // namespace

Batch Grouping::states_of(const Batch& rows, const Groups& groups) const {
  return takes_states ? merged(rows, groups) : by_group(*this, rows, groups, reduce_values);
}

Batch Grouping::merged(const Batch& states, const Groups& groups) const {
  return groups.count == states.rows ? states : by_group(*this, states, groups, merge_states);
}

Batch Grouping::results(Batch states) const {
  if (gives_states) return states;
  for (std::size_t value = 0; value < reducers.size(); ++value) {
    ArrayPtr& column = states.columns[keys + value];
    if (types[value]->id() != arrow::Type::NA) column = results_of(reducers[value], column, types[value]);
  }
  return states;
}

void OpenGroups::add(Batch states, Rows groups, std::int32_t count) {
  constexpr std::int64_t column_overhead = 512;
  bytes_ += bytes_of(states) + std::ssize(std::as_bytes(groups)) + (column_overhead * std::ssize(states.columns));
  states_.push_back(std::move(states));
  groups_.of_row.insert(groups_.of_row.end(), groups.begin(), groups.end());
  groups_.count = count;
  // Lists do not shrink when they merge, so waiting until the bytes double keeps the copying linear.
  if (bytes_ > (2 * merged_bytes_) + least_to_merge_ && std::ssize(groups_.of_row) > 4 * std::int64_t{count}) merge();
}

void OpenGroups::merge() {
  if (std::ssize(groups_.of_row) == groups_.count) return;
  const Batch all = concatenate(std::exchange(states_, {}));
  states_ = {grouping_.merged(all, groups_)};
  groups_ = Groups::one_each(groups_.count);
  bytes_ = merged_bytes_ = bytes_of(states_[0]);
}

std::vector<Batch> OpenGroups::close() {
  merge();
  groups_ = {};
  bytes_ = merged_bytes_ = 0;
  return std::exchange(states_, {});
}

}  // namespace millrace
