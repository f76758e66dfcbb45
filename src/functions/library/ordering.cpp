#include "functions/library/ordering.h"

#include "types/value_text.h"

namespace millrace {

ArrayPtr comparable(const ArrayPtr& column) {
  const arrow::DataType& type = *column->type();
  if (arrow::is_nested(type.id())) return column_to_text(column);
  if (type.id() == arrow::Type::FLOAT) return convert_column(column, arrow::float64());
  return type.byte_width() < 4 && !arrow::is_binary_like(type.id()) ? convert_column(column, arrow::int32()) : column;
}

Inputs comparable(const Inputs& inputs) {
  std::vector<ArrayPtr> columns;
  for (const ArrayPtr& column : inputs.columns()) columns.push_back(comparable(column));
  return {std::move(columns), inputs.rows(), inputs.result_type()};
}

}  // namespace millrace
