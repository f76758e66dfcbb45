#pragma once

#include <string>
#include <vector>

#include "transforms/binder.h"
#include "transforms/project.h"

namespace millrace {

/// A column to add, or to put in place of the one with its name.
struct Derived {
  Column column;
  Projected value;
  /// The column to replace, where several have the name.
  std::optional<std::size_t> position;
};

/// `input` with these columns. All see the input row; of two with one name, the last wins.
/// The last `scratch` columns of the input served only to compute them, and are left out.
Stream with_columns(Binding& binding, const Stream& input, const std::vector<Derived>& derived,
                    std::size_t scratch = 0);

Stream without_columns(Binding& binding, const Stream& input, std::size_t first, std::size_t count);

Error unknown_column(const Stream& stream, const std::string& name);

/// Where the column of this name is: an exact match, else one that differs in case.
std::optional<std::size_t> find_column(const Columns& columns, const std::string& name, bool hidden = false);

}  // namespace millrace
