#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "types/batch.h"

namespace millrace {

/// Which columns of a stream are read, or which fields of a column. Lists are passed through.
struct Usage {
  bool whole = false;
  std::map<int, Usage> parts;

  static Usage everything() { return {.whole = true}; }

  /// Nothing if the part is not read.
  const Usage* part(int position) const;
  void add(std::span<const int> path, const Usage& below);
  /// Whether anything at or below `path` is read.
  bool touches(std::span<const int> path) const;
};

/// What the steps after some point ask of the stream there.
struct Demand {
  Usage usage;
  /// They unroll the lists on this path and make no other use of them. So one row may stand as several, each with a
  /// slice of those lists. Empty if they do not.
  ColumnPath unrolled;
  /// The step that rules slices out, if one does.
  std::string whole_for;
};

bool is_prefix(std::span<const int> prefix, std::span<const int> path);

/// The start of `path` up to its first list, or all of it if it meets none.
std::span<const int> up_to_first_list(const std::vector<TypePtr>& columns, std::span<const int> path);

}  // namespace millrace
