#pragma once

#include <string>
#include <vector>

#include "formats/documents/shape.h"

namespace millrace {

/// A path that repeats, as `--record` takes it.
struct RecordCandidate {
  std::string path;
  std::int64_t records = 0;
  std::int64_t values = 0;
};

struct RecordChoice {
  /// From the root to the record. Paths that differ only in their namespaces have been made one.
  std::vector<ShapeNode*> path;
  std::string explanation;
  /// The root stands for roots of several names.
  bool has_many_roots = false;
  bool unites_names = false;
  std::vector<std::string> other_roots;
  /// Where nobody named the records: the choice, its runners-up, and then the paths that repeat inside those.
  std::vector<RecordCandidate> candidates;
};

/// Finds the records that `wanted` names. If it is empty: the outermost repeating path that holds the most values.
RecordChoice choose_records(Shape& shape, const std::string& wanted, bool is_json);

}  // namespace millrace
