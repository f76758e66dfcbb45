#include "foreign_rows.h"

#include <arrow/array/util.h>
#include <arrow/compute/cast.h>
#include <arrow/extension_type.h>
#include <arrow/util/byte_size.h>

#include <ranges>

#include "engine/row_store.h"
#include "types/row_loop.h"
#include "types/take.h"
#include "types/text_builder.h"
#include "types/type_names.h"

namespace millrace::python {
namespace {

using Id = arrow::Type;

ArrayPtr plain(const ArrayPtr& column);

ArrayPtr cast(const ArrayPtr& column, const TypePtr& type) { return checked(arrow::compute::Cast(*column, type)); }

ArrayPtr with_nulls_of(const arrow::Array& column, const TypePtr& type, arrow::BufferVector buffers,
                       const std::vector<ArrayPtr>& children = {}) {
  Validity validity(column.length());
  validity.add_nulls_of(column);
  return validity.finish(type, std::move(buffers), children);
}

std::int32_t narrowed(std::int64_t offset) {
  if (offset > INT32_MAX) TextWriter::refuse_size();
  return static_cast<std::int32_t>(offset);
}

/// The bytes stay where they are. Arrow's cast would refuse any slice that lies past their first 2 GB.
ArrayPtr from_large_texts(const arrow::Array& column, const TypePtr& type) {
  const auto& texts = static_cast<const arrow::LargeBinaryArray&>(column);
  const std::int64_t first = texts.value_offset(0);
  RawBuffer<std::int32_t> offsets;
  for (std::int64_t row = 0; row <= texts.length(); ++row) offsets.push_back(narrowed(texts.value_offset(row) - first));
  auto bytes = arrow::SliceBuffer(texts.value_data(), first, offsets[texts.length()]);
  return with_nulls_of(texts, type, {offsets.finish(), std::move(bytes)});
}

/// `rows` are numbers, as for `take`.
template <class Texts>
ArrayPtr copied_texts(const arrow::Array& column, const auto& rows, const TypePtr& type) {
  const auto& texts = static_cast<const Texts&>(column);
  TextBuilder copies;
  for (const std::int64_t row : rows)
    row < 0 || texts.IsNull(row) ? copies.append_null() : copies.append(texts.GetView(row));
  return copies.finish(type);
}

ArrayPtr from_views(const arrow::Array& column, const TypePtr& type) {
  return copied_texts<arrow::BinaryViewArray>(column, std::views::iota(std::int64_t{0}, column.length()), type);
}

ArrayPtr from_dictionary(const arrow::Array& column) {
  const auto& coded = static_cast<const arrow::DictionaryArray&>(column);
  std::vector<std::int32_t> rows(coded.length());
  for (std::int64_t row = 0; row < coded.length(); ++row)
    rows[row] = coded.IsNull(row) ? -1 : narrowed(coded.GetValueIndex(row));
  // Every slice has the whole dictionary, which may be far too large to convert each time.
  const ArrayPtr& values = coded.dictionary();
  if (values->type_id() == Id::STRING_VIEW) return copied_texts<arrow::StringViewArray>(*values, rows, arrow::utf8());
  if (values->type_id() == Id::LARGE_STRING) return copied_texts<arrow::LargeStringArray>(*values, rows, arrow::utf8());
  return take(plain(values), rows);
}

template <class Lists>
ArrayPtr from_lists(const arrow::Array& column) {
  const auto& lists = static_cast<const Lists&>(column);
  RawBuffer<std::int32_t> offsets;
  offsets.push_back(0);
  for (std::int64_t row = 0; row < lists.length(); ++row)
    offsets.push_back(narrowed(std::int64_t{offsets[row]} + (lists.IsNull(row) ? 0 : lists.value_length(row))));
  const ArrayPtr items = plain(checked(lists.Flatten()));
  if (column.type_id() != Id::MAP) return with_nulls_of(lists, arrow::list(items->type()), {offsets.finish()}, {items});
  const TypePtr type = arrow::map(items->type()->field(0)->type(), items->type()->field(1)->type());
  return with_nulls_of(lists, type, {offsets.finish()}, {retyped(items, type->field(0)->type())});
}

ArrayPtr from_structs(const arrow::Array& column) {
  arrow::FieldVector fields;
  std::vector<ArrayPtr> children;
  for (const ArrayPtr& child : static_cast<const arrow::StructArray&>(column).fields()) {
    children.push_back(plain(child));
    fields.push_back(
        arrow::field(column.type()->field(static_cast<int>(fields.size()))->name(), children.back()->type()));
  }
  return with_nulls_of(column, arrow::struct_(fields), {}, children);
}

/// Nothing computes with over 38 digits, so such a decimal becomes exact text, as it does from Parquet.
ArrayPtr from_decimals(const ArrayPtr& column) {
  const auto& type = static_cast<const arrow::DecimalType&>(*column->type());
  const bool fits = type.precision() <= arrow::Decimal128Type::kMaxPrecision;
  return cast(column, fits ? decimal_type(type.precision(), type.scale()) : arrow::utf8());
}

/// The same values in the one form of their type that the engine uses. Most columns are in it already.
ArrayPtr plain(const ArrayPtr& column) {
  switch (column->type_id()) {
    case Id::LARGE_STRING:
      return from_large_texts(*column, arrow::utf8());
    case Id::LARGE_BINARY:
      return from_large_texts(*column, arrow::binary());
    case Id::STRING_VIEW:
      return from_views(*column, arrow::utf8());
    case Id::BINARY_VIEW:
      return from_views(*column, arrow::binary());
    case Id::DICTIONARY:
      return from_dictionary(*column);
    case Id::LIST:
    case Id::MAP:
      return from_lists<arrow::ListArray>(*column);
    case Id::LARGE_LIST:
      return from_lists<arrow::LargeListArray>(*column);
    case Id::FIXED_SIZE_LIST:
      return from_lists<arrow::FixedSizeListArray>(*column);
    case Id::LIST_VIEW:
      return from_lists<arrow::ListViewArray>(*column);
    case Id::LARGE_LIST_VIEW:
      return from_lists<arrow::LargeListViewArray>(*column);
    case Id::STRUCT:
      return from_structs(*column);
    case Id::EXTENSION:
      return plain(static_cast<const arrow::ExtensionArray&>(*column).storage());
    case Id::DECIMAL32:
    case Id::DECIMAL64:
    case Id::DECIMAL128:
    case Id::DECIMAL256:
      return from_decimals(column);
    case Id::HALF_FLOAT:
      return cast(column, arrow::float32());
    case Id::DATE64:
      return cast(column, arrow::date32());
    default:
      return column;
  }
}

Columns columns_of(const arrow::Schema& schema) {
  if (!schema.HasDistinctFieldNames())
    throw Error("bad-source", "two columns have the same name").hint("rename one of them");
  Columns columns;
  for (const auto& field : schema.fields()) {
    try {
      const TypePtr type = plain(checked(arrow::MakeEmptyArray(field->type())))->type();
      computing_type(type);
      columns.push_back({field->name(), type});
    } catch (const Error&) {
      throw Error("unsupported", "the column `{}` is a {}, which no flow can hold", field->name(),
                  field->type()->ToString())
          .hint("cast it to a number or to text, or leave it out");
    }
  }
  return columns;
}

/// A slice of string views counts as all of the text that it is cut from.
std::int64_t bytes_in(const arrow::RecordBatch& records) {
  std::int64_t bytes = 1;
  for (const ArrayPtr& column : records.columns())
    bytes += arrow::util::ReferencedBufferSize(*column).ValueOr(arrow::util::TotalBufferSize(*column));
  return bytes;
}

class KeptRows {
 public:
  explicit KeptRows(const Resources& resources)
      : slice_bytes_(4 * resources.morsel_bytes), room_(resources.memory_bytes / 4), spilled_(0, resources) {}

  void add(const arrow::RecordBatch& records) {
    constexpr std::int64_t most_rows = 1 << 14;
    const std::int64_t bytes = bytes_in(records);
    const std::int64_t rows = std::clamp<std::int64_t>(records.num_rows() * slice_bytes_ / bytes, 1, most_rows);
    room_ -= bytes;
    const Batch whole{records.columns(), records.num_rows()};
    for (std::int64_t first = 0; first < whole.rows; first += rows) {
      Batch part = slice(whole, first, std::min(rows, whole.rows - first));
      room_ >= 0 ? held_.push_back(std::move(part)) : spill(std::move(part));
    }
  }

  std::size_t size() const { return held_.size() + spilled_.size(); }

  Batch read(std::size_t number, const std::vector<std::size_t>& wanted) const {
    if (number >= held_.size()) return spilled_.read(number - held_.size());
    const Batch& held = held_[number];
    Batch batch{std::vector(held.columns.size(), unread_column(held.rows)), held.rows};
    for (const std::size_t position : wanted) batch.columns[position] = plain(held.columns[position]);
    return batch;
  }

 private:
  void spill(Batch batch) {
    for (ArrayPtr& column : batch.columns) column = plain(column);
    if (const FollowUp write = spilled_.append(spilled_.prepare(batch))) write();
  }

  std::int64_t slice_bytes_;
  std::int64_t room_;
  std::vector<Batch> held_;
  RowStore spilled_;
};

}  // namespace

LazyRows keep_foreign_rows(arrow::RecordBatchReader& stream, const Resources& resources) {
  Columns columns = columns_of(*stream.schema());
  const auto kept = std::make_shared<KeptRows>(resources);
  for (const arrow::Result<std::shared_ptr<arrow::RecordBatch>>& records : stream) {
    resources.cancellation->check();
    if (!records.ok()) throw Error("bad-source", "the rows could not be read: {}", records.status().message());
    kept->add(**records);
  }
  return {std::move(columns), kept->size(),
          [kept](std::size_t number, const std::vector<std::size_t>& wanted) { return kept->read(number, wanted); }};
}

}  // namespace millrace::python
