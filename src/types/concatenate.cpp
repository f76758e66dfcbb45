#include "types/concatenate.h"

#include <arrow/array/concatenate.h>

#include "types/row_loop.h"

namespace millrace {
namespace {

using Id = arrow::Type;

/// The type that has every part that either has.
TypePtr fuller(const TypePtr& left, const TypePtr& right) {
  if (left->id() == Id::NA) return right;
  if (right->id() == Id::NA || left->Equals(*right)) return left;
  arrow::FieldVector fields = left->fields();
  for (int field = 0; field < left->num_fields(); ++field)
    fields[field] = fields[field]->WithType(fuller(fields[field]->type(), right->field(field)->type()));
  if (left->id() == Id::STRUCT) return arrow::struct_(fields);
  return left->id() == Id::LIST ? arrow::list(fields[0]) : left;
}

std::shared_ptr<arrow::ArrayData> filled(const std::shared_ptr<arrow::ArrayData>& data, const TypePtr& type) {
  if (data->type->Equals(*type)) return data;
  if (data->type->id() == Id::NA) return null_column(type, data->length)->data();
  auto copy = data->Copy();
  copy->type = type;
  for (int field = 0; auto& child : copy->child_data) child = filled(child, type->field(field++)->type());
  return copy;
}

}  // namespace

ArrayPtr concatenate(std::vector<ArrayPtr> pieces) {
  if (pieces.size() == 1) return pieces[0];
  TypePtr type = arrow::null();
  for (const ArrayPtr& piece : pieces) type = fuller(type, piece->type());
  for (ArrayPtr& piece : pieces) piece = arrow::MakeArray(filled(piece->data(), type));
  return checked(arrow::Concatenate(pieces));
}

Batch concatenate(std::span<const Batch> batches) {
  Batch whole;
  for (const Batch& batch : batches) whole.rows += batch.rows;
  for (std::size_t column = 0; column < batches[0].columns.size(); ++column) {
    std::vector<ArrayPtr> pieces;
    for (const Batch& batch : batches) pieces.push_back(batch.columns[column]);
    whole.columns.push_back(concatenate(std::move(pieces)));
  }
  return whole;
}

}  // namespace millrace
