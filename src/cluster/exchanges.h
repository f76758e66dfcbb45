#pragma once

#include "cluster/driver.h"

/// The moves of rows that steps are built of.
namespace millrace {

/// A step that the flow does not have.
Link helper_link(StepPtr step);

/// Adds a last column: each row's place among the rows of the next job.
SpreadStream with_places(const SpreadStream& stream);

/// Leaves unread each column whose type is null, but for those of `keys`.
SpreadStream only_read(const SpreadStream& stream, const std::vector<TypePtr>& types, const SortKeys& keys = {});

Outlet hash_outlet(SortKeys keys);
/// As many as its bytes call for; one if there are no keys to share rows by.
int partitions_for(Driver& driver, std::int64_t bytes, const SortKeys& keys);

/// Sends each row back to the task whose place its last column holds, of the `tasks` there were, puts them in that
/// order and drops the column. With no `types`, they are those that the rows turn out to have.
SpreadStream restore_order(Driver& driver, const std::string& name, const SpreadStream& stream, std::size_t tasks,
                           std::vector<TypePtr> types = {});

/// For a stream whose equal keys are neighbours: moves rows so that no key is in two tasks.
SpreadStream whole_neighbours(Driver& driver, const std::string& name, const SpreadStream& stream,
                              const SortKeys& keys);

/// Brings the rows to the driver. Throws `TooMuchToCollect` if they are far past `most_bytes`.
JobResult collect(Driver& driver, const std::string& title, const SpreadStream& stream, int channel,
                  std::int64_t most_bytes);

}  // namespace millrace
