#pragma once

#include <string>
#include <vector>

#include "plan/step.h"
#include "transforms/copied_values.h"

namespace millrace {

/// A column's position, then at each level a field's position, or `list_item(index)`.
using ValuePath = std::vector<int>;

constexpr int list_item(int index) { return -1 - index; }

struct CopiedColumn {
  std::string name;
  ValuePath path;
  MappedType source;
  MappedType sink;
  /// The keys that lead to it in a JSON sink. With none, it is the whole document.
  std::vector<std::string> keys;
  bool is_json = false;     ///< It is JSON text already.
  bool is_complex = false;  ///< A structure or a list, which becomes JSON text.
};

/// The mapping of a Copy. It gives the sink's columns, or for JSON one column of documents; and then three more: the
/// row's file, why the row is incompatible, and what such a row held. The last two are unread if every row is good.
struct CopyMapping {
  std::vector<CopiedColumn> columns;
  CopyRules rules;
  int file_column = 0;
  int ragged_column = -1;  ///< Holds the text of each row with too few or too many fields.
};

StepPtr copy_step(CopyMapping mapping);
StepPtr load_copy_step(const Json& json);

/// The type that `column` has before it is spelt. Fails if its types or formats make no sense.
TypePtr copied_type(const CopiedColumn& column, const std::vector<TypePtr>& input, const CopyRules& rules);

}  // namespace millrace
