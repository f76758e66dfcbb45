#pragma once

#include <memory>
#include <vector>

#include "functions/reducers.h"
#include "plan/step.h"

namespace millrace {

/// The input has the keys, then a value for each reducer; the output has the keys, then the results. Groups come out in
/// the order of their first rows. With no keys there is one group, even of no rows.
struct Grouping {
  int keys = 0;
  std::vector<Reducer> reducers;
  /// Of each value; Arrow's null type if nothing reads the result.
  std::vector<TypePtr> types;
  /// Machines that each hold some of the rows give states, and one that takes those then gives the results.
  bool takes_states = false;
  bool gives_states = false;

  /// Each gives a row for each group. Any columns after the values are taken from its first row, as the keys are.
  Batch states_of(const Batch& rows, const Groups& groups) const;
  Batch merged(const Batch& states, const Groups& groups) const;
  Batch results(Batch states) const;
};

/// The states of groups that may get more rows. They are merged often enough to take little more room than the groups.
class OpenGroups {
 public:
  OpenGroups(const Grouping& grouping, const Resources& resources)
      : grouping_(grouping), least_to_merge_(4 * resources.morsel_bytes) {}

  std::int32_t count() const { return groups_.count; }
  std::int64_t bytes() const { return bytes_; }

  /// `groups` numbers the rows of `states` among the `count` groups that there are so far.
  void add(Batch states, Rows groups, std::int32_t count);
  void merge();
  /// A row for each group. Leaves none.
  std::vector<Batch> close();

 private:
  const Grouping& grouping_;
  std::int64_t least_to_merge_;
  std::vector<Batch> states_;
  Groups groups_;
  std::int64_t bytes_ = 0;
  std::int64_t merged_bytes_ = 0;
};

/// For rows in any order. Groups that outgrow memory go through the sorter.
std::unique_ptr<Gathering> start_hashed_groups(Grouping grouping, const Resources& resources);

/// For a stream whose equal keys are neighbours. It holds one group.
std::unique_ptr<Gathering> start_ordered_groups(Grouping grouping, const Resources& resources);

}  // namespace millrace
