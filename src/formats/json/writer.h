#pragma once

#include <memory>

#include "formats/text_writer.h"

namespace millrace {

/// An object for each row, on a line of its own; `as_array` puts them all in one array.
/// A lone column of JSON literals that has no name holds the objects themselves.
TextLayout json_layout(const std::shared_ptr<arrow::Schema>& schema, bool as_array);

}  // namespace millrace
