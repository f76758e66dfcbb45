#include "types/value_text.h"

#include "types/conversion.h"

namespace millrace {

ArrayPtr convert_column(const ArrayPtr& column, const TypePtr& type, const TextPatterns& patterns) {
  const arrow::DataType* spelt = type->id() == arrow::Type::STRING ? column->type().get() : type.get();
  while (spelt->id() == arrow::Type::LIST) spelt = spelt->field(0)->type().get();
  ConversionRules rules;
  for (const std::string& pattern : patterns) rules.add_pattern(*spelt, pattern);
  return convert(column, type, rules);
}

ArrayPtr column_to_text(const ArrayPtr& column, const TextSpelling& spelling) {
  const std::string& pattern =
      column->type_id() == arrow::Type::DATE32 ? spelling.date_pattern : spelling.timestamp_pattern;
  ConversionRules rules;
  if (is_datetime(*column->type()) && !pattern.empty()) rules.add_pattern(*column->type(), pattern);
  return convert(column, arrow::utf8(), rules);
}

}  // namespace millrace
