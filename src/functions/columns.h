#pragma once

#include <string>
#include <vector>

#include "types/batch.h"

namespace millrace {

/// What the binder knows of one column of a stream.
struct Column {
  std::string name;
  TypePtr type;
  /// The streams that may qualify it, as in `orders@id`: where it got this name, and each one since.
  std::vector<std::string> streams;
  /// The step that made it or last changed it.
  std::string origin;
  /// In the data but not declared, so only patterns and `byName` and its kin reach it.
  bool drifted = false;
};

using Columns = std::vector<Column>;

}  // namespace millrace
