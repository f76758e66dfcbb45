#pragma once

#include <string>
#include <vector>

#include "transforms/binder.h"
#include "transforms/patterns.h"
#include "transforms/project.h"

namespace millrace {

/// A column to add, or to put in place of the one with its name.
struct Derived {
  Column column;
  Projected value;
  /// The column to replace, where several have the name.
  std::optional<std::size_t> position;
};

Derived derived_by_pattern(const ColumnPattern::Result& result);

/// `input` with these columns. All see the input row; of two with one name, the last wins.
/// The last `scratch` columns of the input served only to compute them, and are left out.
Stream with_columns(Binding& binding, const Stream& input, const std::vector<Derived>& derived,
                    std::size_t scratch = 0);

Stream without_columns(Binding& binding, const Stream& input, std::size_t first, std::size_t count);

/// Just these columns, as they are described, computed from `input`.
Stream with_only(Binding& binding, const Stream& input, const std::vector<Derived>& derived);

/// The columns that hold the values. Those that are not columns yet are added to the end of `stream`, hidden.
std::vector<int> at_hand(Binding& binding, Stream& stream, const std::vector<Expression>& values);
/// The same for values that are to be compared.
std::vector<int> keys_at_hand(Binding& binding, Stream& stream, const std::vector<Expression>& values);

std::vector<Expression> values_of(const std::vector<Derived>& derived);

/// The declarations of the statement's `output(...)`, which is to look like `form`.
std::span<const script::Node> declared_outputs(const Binding& binding, std::size_t fewest, std::size_t most,
                                               std::string_view form);

Error unknown_column(const Stream& stream, const std::string& name);

/// Where the column of this name is: an exact match, else one that differs in case.
std::optional<std::size_t> find_column(const Columns& columns, const std::string& name, bool hidden = false);

}  // namespace millrace
