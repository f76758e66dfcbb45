#pragma once

#include <arrow/type.h>

#include <memory>
#include <string>

#include "types/batch.h"

namespace millrace {

/// A string field whose values are JSON numbers or booleans as the input wrote them, so JSON output does not quote
/// them.
std::shared_ptr<arrow::Field> json_literal_field(const std::string& name);
bool is_json_literal(const arrow::Field& field);

/// A string column with each value as compact JSON. Null fields of a struct are left out; a null value stays null.
ArrayPtr column_to_json(const ArrayPtr& column);

}  // namespace millrace
