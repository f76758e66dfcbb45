#include "formats/json/writer.h"

#include "types/json_text.h"

namespace millrace {
namespace {

ArrayPtr as_structs(const Batch& batch, const arrow::Schema& schema) {
  arrow::FieldVector fields = schema.fields();
  for (std::size_t index = 0; index < fields.size(); ++index) {
    fields[index] = fields[index]->WithType(batch.columns[index]->type());
  }
  return std::make_shared<arrow::StructArray>(arrow::struct_(fields), batch.rows, batch.columns);
}

}  // namespace

TextLayout json_layout(const std::shared_ptr<arrow::Schema>& schema, bool as_array) {
  const bool holds_documents =
      schema->num_fields() == 1 && schema->field(0)->name().empty() && is_json_literal(*schema->field(0));
  const auto format_rows = [=](const Batch& batch) {
    const auto objects = std::static_pointer_cast<arrow::StringArray>(
        holds_documents ? batch.columns[0] : column_to_json(as_structs(batch, *schema)));
    RawBuffer<char> text;
    text.make_room(objects->total_values_length() + (2 * batch.rows));
    for (std::int64_t row = 0; row < batch.rows; ++row) {
      const std::string_view object = objects->GetView(row);
      if (as_array && row > 0) text.push_back(',');
      if (as_array) text.push_back('\n');
      text.append(object.data(), std::ssize(object));
      if (!as_array) text.push_back('\n');
    }
    return text;
  };
  if (as_array) return {.opening = "[", .between_batches = ",", .closing = "\n]\n", .format_rows = format_rows};
  return {.format_rows = format_rows};
}

}  // namespace millrace
