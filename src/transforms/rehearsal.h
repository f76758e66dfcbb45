#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "transforms/binder.h"

namespace millrace {

struct Mock;

/// Rows in memory. Each batch has an array for each of `columns`, of that column's type.
struct HeldRows {
  Columns columns;
  std::vector<Batch> batches;
  /// They are what a source gave earlier, so its projection and options are not applied to them again.
  bool are_output = false;
};

/// Rows that are made as they are read, so that they need not all be in memory.
struct LazyRows {
  Columns columns;
  std::size_t batches = 0;
  /// One batch, in which only the columns at `wanted` need be more than unread. Runs on any thread, perhaps twice.
  std::function<Batch(std::size_t number, const std::vector<std::size_t>& wanted)> read;
};

struct GivenFiles {
  InputFormat format;
  SourceFiles files;
};

/// Lets a flow run without its stores: for `check`, `test` and mocks. Any member may be empty. A `Binding` tells the
/// step (`name()`), the flow (`environment.definition.name`) and the calling activity (`environment.activity`).
struct Rehearsal {
  /// The rows of a source, which then looks at neither its dataset nor its store; or nothing, to read it as usual.
  /// Columns meet the projection by name and take its types, so text will do. A declared column that is not given is
  /// null, and one that is not declared drifts in, as from a file.
  std::function<std::optional<HeldRows>(Binding& source)> rows_of;
  /// Likewise, files to read in place of the source's own. It is asked first.
  std::function<std::optional<GivenFiles>(Binding& source)> files_of;
  /// Sees the files that a source has listed before any is read, and may leave some out.
  std::function<void(SourceFiles& files)> narrow_files;

  /// True for a sink or a `call` that is to touch nothing. Such a sink maps and counts its rows and drops them, and
  /// such a call gives null replies. A cache sink is not asked about.
  std::function<bool(const Binding& step)> holds_back;

  /// The streams whose rows `on_rows` is to get: `step`, `split@output`, or a sink's name for what it writes.
  std::function<std::vector<std::string>(const FlowEnvironment& flow)> observed;
  /// Called for each of them, in that order, once the flow has succeeded. Hidden columns are there, marked as such.
  std::function<void(const FlowEnvironment& flow, const std::string& stream, HeldRows rows)> on_rows;

  /// For the source of a Copy or a Lookup; null to read it as usual.
  std::function<const Mock*(const std::string& dataset, std::vector<Diagnostic>& warnings)> mock_of_dataset;

  /// As `rows_of`, and asked before it and `files_of`.
  std::function<std::optional<LazyRows>(Binding& source)> lazy_rows_of;
};

}  // namespace millrace
