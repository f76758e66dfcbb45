#include "formats/parquet/stored_schema.h"

#include <arrow/extension_type.h>
#include <arrow/ipc/writer.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>

namespace millrace::parquet_pages {
namespace {

arrow::FieldVector plain_fields(arrow::FieldVector fields);

TypePtr plain_type(const TypePtr& type) {
  using arrow::Type;
  switch (type->id()) {
    case Type::STRUCT:
      // Parquet has no empty group.
      return type->num_fields() == 0 ? arrow::null() : arrow::struct_(plain_fields(type->fields()));
    case Type::LIST:
    case Type::LARGE_LIST:
    case Type::FIXED_SIZE_LIST:
    case Type::LIST_VIEW:
    case Type::LARGE_LIST_VIEW:
      return arrow::list(plain_fields(type->fields())[0]);
    case Type::MAP: {
      const arrow::FieldVector entry = plain_fields(type->field(0)->type()->fields());
      return arrow::map(entry[0]->type(), entry[1]);
    }
    case Type::LARGE_STRING:
    case Type::STRING_VIEW:
      return arrow::utf8();
    case Type::LARGE_BINARY:
    case Type::BINARY_VIEW:
      return arrow::binary();
    case Type::DICTIONARY:
      return plain_type(static_cast<const arrow::DictionaryType&>(*type).value_type());
    case Type::EXTENSION:
      return plain_type(static_cast<const arrow::ExtensionType&>(*type).storage_type());
    case Type::DECIMAL32:
    case Type::DECIMAL64:
    case Type::DECIMAL256: {
      const auto& decimal = static_cast<const arrow::DecimalType&>(*type);
      const bool fits = decimal.precision() <= arrow::Decimal128Type::kMaxPrecision;
      return fits ? arrow::decimal128(decimal.precision(), decimal.scale()) : type;
    }
    default:
      return type;
  }
}

arrow::FieldVector plain_fields(arrow::FieldVector fields) {
  for (auto& field : fields) field = field->WithType(plain_type(field->type()))->WithNullable(true);
  return fields;
}

}  // namespace

std::shared_ptr<arrow::Schema> plain_schema(const arrow::Schema& schema) {
  return arrow::schema(plain_fields(schema.fields()));
}

std::shared_ptr<const arrow::KeyValueMetadata> footer_entry_of(const arrow::Schema& schema) {
  const std::string bytes = checked(arrow::ipc::SerializeSchema(schema))->ToString();
  return arrow::key_value_metadata({"ARROW:schema"}, {arrow::util::base64_encode(bytes)});
}

}  // namespace millrace::parquet_pages
