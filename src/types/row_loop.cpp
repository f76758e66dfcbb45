#include "types/row_loop.h"

#include <arrow/array/util.h>
#include <arrow/util/bit_util.h>
#include <arrow/util/bitmap_ops.h>

#include "base/diagnostic.h"
#include "types/take.h"

namespace millrace {
namespace {

bool holds_text(const arrow::Array& column) {
  return column.type_id() == arrow::Type::STRING || column.type_id() == arrow::Type::BINARY;
}

ArrayPtr with_padding(const ArrayPtr& column) {
  if (column->length() == 0) return column;
  const std::int32_t* offsets = column->data()->GetValues<std::int32_t>(1);
  const auto& bytes = column->data()->buffers[2];
  if (bytes && bytes->capacity() >= offsets[column->length()] + Inputs::text_padding) return column;
  RawBuffer<char> copied;
  const std::string_view text = all_text(*column);
  copied.append(text.data(), std::ssize(text));
  return with_bytes(*column, copied.finish());
}

std::shared_ptr<arrow::Buffer> pack_bits(const RawBuffer<char>& booleans) {
  const std::int64_t count = arrow::bit_util::BytesForBits(booleans.size());
  RawBuffer<std::uint8_t> bits;
  std::uint8_t* out = bits.make_room(count);
  for (std::int64_t index = 0; index < count; ++index) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, booleans.data() + (8 * index), 8);
    // The product gathers the low bit of each byte in the top byte.
    out[index] = static_cast<std::uint8_t>(((eight & 0x0101010101010101) * 0x0102040810204080) >> 56);
  }
  bits.advance(count);
  return bits.finish();
}

}  // namespace

Inputs::Inputs(std::vector<ArrayPtr> columns, std::int64_t rows, TypePtr result_type, bool pads)
    : columns_(std::move(columns)), rows_(rows), result_type_(std::move(result_type)) {
  for (ArrayPtr& column : columns_) {
    if (pads && holds_text(*column)) column = with_padding(column);
  }
}

Inputs::Inputs(const ArrayPtr& column, TypePtr result_type)
    : Inputs({column}, column->length(), std::move(result_type)) {}

std::string_view all_text(const arrow::Array& column) {
  if (column.length() == 0) return {};
  const auto* offsets = column.data()->GetValues<std::int32_t>(1);
  return {column.data()->GetValues<char>(2, offsets[0]),
          static_cast<std::size_t>(offsets[column.length()] - offsets[0])};
}

ArrayPtr with_bytes(const arrow::Array& column, std::shared_ptr<arrow::Buffer> bytes) {
  auto data = column.data()->Copy();
  data->buffers[2] = std::move(bytes);
  const auto* offsets = data->GetValues<std::int32_t>(1);
  if (offsets[0] == 0) return arrow::MakeArray(data);
  RawBuffer<std::int32_t> rebased;
  rebased.set_end(std::transform(offsets, offsets + column.length() + 1, rebased.make_room(column.length() + 1),
                                 [first = offsets[0]](std::int32_t offset) { return offset - first; }));
  Validity validity(column.length());
  validity.add_nulls_of(column);
  return validity.finish(column.type(), {rebased.finish(), data->buffers[2]});
}

ValidityReader::ValidityReader(const arrow::Array& column) : bits_(column.null_bitmap_data()) {
  static constexpr std::array<std::uint8_t, 2> uniform{0, 1};
  if (column.null_count() == 0 || column.null_count() == column.length()) {
    bits_ = &uniform.at(column.null_count() == 0 ? 1 : 0);
  } else {
    offset_ = column.offset();
    mask_ = -1;
  }
}

Validity::Validity(std::int64_t rows) : rows_(rows) { bits_.append_copies(0xFF, arrow::bit_util::BytesForBits(rows)); }

Validity::Validity(const Inputs& inputs) : Validity(inputs.rows()) {
  for (const ArrayPtr& column : inputs.columns()) add_nulls_of(*column);
}

Validity::~Validity() = default;

void Validity::add_nulls_of(const arrow::Array& column) {
  if (column.null_count() == 0) return;
  if (column.null_count() == column.length()) {
    std::fill_n(bits_.data(), bits_.size(), 0);
  } else {
    arrow::internal::BitmapAnd(bits_.data(), 0, column.null_bitmap_data(), column.offset(), rows_, 0, bits_.data());
  }
}

ArrayPtr Validity::finish(const TypePtr& type, arrow::BufferVector buffers, const std::vector<ArrayPtr>& children) {
  const std::int64_t nulls = rows_ - arrow::internal::CountSetBits(bits_.data(), 0, rows_);
  buffers.insert(buffers.begin(), nulls == 0 ? nullptr : bits_.finish());
  auto data = arrow::ArrayData::Make(type, rows_, std::move(buffers), nulls);
  for (const ArrayPtr& child : children) data->child_data.push_back(child->data());
  return arrow::MakeArray(data);
}

FixedWriter::FixedWriter(std::int64_t rows, std::int64_t width) {
  bytes_.make_room(rows * width);
  bytes_.advance(rows * width);
}

FixedWriter::~FixedWriter() = default;

ArrayPtr FixedWriter::finish(const TypePtr& type, Validity& validity) {
  return validity.finish(type, {type->id() == arrow::Type::BOOL ? pack_bits(bytes_) : bytes_.finish()});
}

TextWriter::TextWriter(const Inputs& inputs) {
  std::int64_t expected = 0;
  for (const ArrayPtr& column : inputs.columns()) {
    if (!holds_text(*column)) continue;
    const std::int64_t size = std::ssize(all_text(*column));
    expected += column->length() == 1 ? std::min(size, std::int64_t{64}) * inputs.rows() : size;
  }
  bytes_.make_room(expected == 0 ? 16 * inputs.rows() : expected);
  offsets_.make_room(inputs.rows() + 1)[0] = 0;
  offsets_.advance(inputs.rows() + 1);
}

TextWriter::~TextWriter() = default;

ArrayPtr TextWriter::finish(const TypePtr& type, Validity& validity) {
  return validity.finish(type, {offsets_.finish(), bytes_.finish()});
}

void TextWriter::refuse_size() { throw Error("too-large", "one batch of a column holds more than 2 GB of text"); }

ArrayPtr null_column(const TypePtr& type, std::int64_t rows) { return checked(arrow::MakeArrayOfNull(type, rows)); }

ArrayPtr retyped(const ArrayPtr& column, const TypePtr& type) {
  auto data = column->data()->Copy();
  data->type = type;
  return arrow::MakeArray(data);
}

ArrayPtr items_of(const arrow::Array& lists) { return arrow::MakeArray(lists.data()->child_data[0]); }

ArrayPtr with_items(const arrow::Array& lists, const ArrayPtr& items, const TypePtr& type) {
  auto data = lists.data()->Copy();
  data->type = type;
  data->child_data = {items->data()};
  return arrow::MakeArray(data);
}

ArrayPtr compact_lists(const ArrayPtr& lists) {
  const std::int64_t rows = lists->length();
  const Reader<ItemRange> ranges(*lists);
  bool compact = rows > 0 && ranges[0].begin == 0 && ranges[rows - 1].end == lists->data()->child_data[0]->length;
  if (lists->null_count() > 0) {
    const ValidityReader valid(*lists);
    for (std::int64_t row = 0; row < rows; ++row) compact &= valid[row] | (ranges.at(row).size() == 0);
  }
  if (compact) return lists;
  std::vector<std::int32_t> kept(rows);
  for (std::int32_t row = 0; row < rows; ++row) kept[row] = lists->IsValid(row) ? row : -1;
  return take(lists, kept);
}

}  // namespace millrace
