#include "types/take.h"

#include <arrow/util/bit_util.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "base/diagnostic.h"
#include "types/raw_buffer.h"

namespace millrace {
namespace {

using Data = arrow::ArrayData;
using BufferPtr = std::shared_ptr<arrow::Buffer>;

template <class Test>
BufferPtr bits_where(Rows rows, Test test) {
  RawBuffer<std::uint8_t> bits;
  std::uint8_t* out = bits.make_room(std::ssize(rows) / 8 + 1);
  for (std::size_t first = 0; first < rows.size(); first += 8) {
    unsigned byte = 0;
    const std::size_t count = std::min<std::size_t>(8, rows.size() - first);
    for (std::size_t bit = 0; bit < count; ++bit) {
      const std::int32_t row = rows[first + bit];
      byte |= static_cast<unsigned>(row >= 0 && test(row)) << bit;
    }
    *out++ = static_cast<std::uint8_t>(byte);
  }
  bits.set_end(out);
  return bits.finish();
}

BufferPtr take_bits(const Data& data, int buffer, Rows rows) {
  const auto* bits = data.GetValues<std::uint8_t>(buffer, 0);
  return bits_where(rows, [&](std::int32_t row) { return arrow::bit_util::GetBit(bits, data.offset + row); });
}

BufferPtr take_validity(const Data& data, Rows rows, bool has_null_rows) {
  if (data.MayHaveNulls()) return take_bits(data, 0, rows);
  return has_null_rows ? bits_where(rows, [](std::int32_t /*row*/) { return true; }) : nullptr;
}

template <class Value>
BufferPtr take_values(const Data& data, Rows rows) {
  const auto* values = data.GetValues<Value>(1);
  RawBuffer<Value> taken;
  Value* out = taken.make_room(std::ssize(rows));
  for (const std::int32_t row : rows) *out++ = row < 0 ? Value{} : values[row];
  taken.set_end(out);
  return taken.finish();
}

BufferPtr take_fixed_width(const Data& data, Rows rows) {
  const int width = data.type->byte_width();
  if (width == 4) return take_values<std::uint32_t>(data, rows);
  if (width == 8) return take_values<std::uint64_t>(data, rows);
  if (width == 16) return take_values<std::array<std::uint64_t, 2>>(data, rows);
  const auto* values = data.GetValues<char>(1, data.offset * width);
  RawBuffer<char> taken;
  for (const std::int32_t row : rows) {
    row < 0 ? taken.append_copies(0, width) : taken.append(values + (std::int64_t{row} * width), width);
  }
  return taken.finish();
}

RawBuffer<std::int32_t> take_offsets(const Data& data, Rows rows) {
  const auto* offsets = data.GetValues<std::int32_t>(1);
  RawBuffer<std::int32_t> taken;
  std::int32_t* out = taken.make_room(std::ssize(rows) + 1);
  std::int64_t total = 0;
  *out++ = 0;
  for (const std::int32_t row : rows) {
    if (row >= 0) total += offsets[row + 1] - offsets[row];
    *out++ = static_cast<std::int32_t>(total);
  }
  if (total > std::numeric_limits<std::int32_t>::max()) {
    throw Error("too-large", "one batch of a column holds more than 2 GB");
  }
  taken.set_end(out);
  return taken;
}

void take_text(const Data& data, Rows rows, Data& result) {
  RawBuffer<std::int32_t> taken_offsets = take_offsets(data, rows);
  const auto* offsets = data.GetValues<std::int32_t>(1);
  const auto* bytes = data.GetValues<char>(2, 0);
  const std::int64_t last_padded = (data.buffers[2] ? data.buffers[2]->size() : 0) - 32;
  RawBuffer<char> taken;
  char* out = taken.make_room(taken_offsets[std::ssize(rows)]);
  for (const std::int32_t row : rows) {
    if (row < 0) continue;
    const std::int32_t begin = offsets[row];
    const std::int32_t length = offsets[row + 1] - begin;
    if (begin <= last_padded) {
      copy_padded(out, bytes + begin, length);
    } else {
      std::copy_n(bytes + begin, length, out);
    }
    out += length;
  }
  taken.set_end(out);
  result.buffers.push_back(taken_offsets.finish());
  result.buffers.push_back(taken.finish());
}

std::shared_ptr<Data> take_data(const Data& data, Rows rows, bool has_null_rows);

void take_lists(const Data& data, Rows rows, Data& result) {
  RawBuffer<std::int32_t> taken_offsets = take_offsets(data, rows);
  const auto* offsets = data.GetValues<std::int32_t>(1);
  std::vector<std::int32_t> items(taken_offsets[std::ssize(rows)]);
  for (std::int64_t index = 0; index < std::ssize(rows); ++index) {
    if (rows[index] < 0) continue;
    std::iota(items.begin() + taken_offsets[index], items.begin() + taken_offsets[index + 1], offsets[rows[index]]);
  }
  result.buffers.push_back(taken_offsets.finish());
  result.child_data.push_back(take_data(*data.child_data[0], items, false));
}

std::shared_ptr<Data> take_data(const Data& data, Rows rows, bool has_null_rows) {
  const arrow::Type::type id = data.type->id();
  if (id == arrow::Type::NA) return unread_column(std::ssize(rows))->data();
  auto result = Data::Make(data.type, std::ssize(rows), {take_validity(data, rows, has_null_rows)});
  if (id == arrow::Type::BOOL) {
    result->buffers.push_back(take_bits(data, 1, rows));
  } else if (id == arrow::Type::STRING || id == arrow::Type::BINARY) {
    take_text(data, rows, *result);
  } else if (id == arrow::Type::LIST || id == arrow::Type::MAP) {
    take_lists(data, rows, *result);
  } else if (id == arrow::Type::STRUCT) {
    for (const auto& child : data.child_data) {
      result->child_data.push_back(take_data(*child->Slice(data.offset, data.length), rows, has_null_rows));
    }
  } else if (data.type->byte_width() > 0 && id != arrow::Type::DICTIONARY) {
    result->buffers.push_back(take_fixed_width(data, rows));
  } else {
    throw Error("unsupported", "columns of type {} are not supported", data.type->ToString());
  }
  return result;
}

std::int64_t bytes_in(const Data& data, std::int64_t first, std::int64_t rows) {
  const arrow::Type::type id = data.type->id();
  if (id == arrow::Type::NA || rows == 0) return 0;
  std::int64_t bytes = 1 + (rows / 8) + (rows * std::max(data.type->byte_width(), 0));
  if (id == arrow::Type::STRUCT) {
    for (const auto& child : data.child_data) bytes += bytes_in(*child, data.offset + first, rows);
  } else if (arrow::is_binary_like(id) || id == arrow::Type::LIST || id == arrow::Type::MAP) {
    const auto* offsets = data.GetValues<std::int32_t>(1) + first;
    const std::int32_t items = offsets[rows] - offsets[0];
    bytes += (4 * rows) + (data.child_data.empty() ? items : bytes_in(*data.child_data[0], offsets[0], items));
  }
  return bytes;
}

bool any_null_row(Rows rows) { return std::reduce(rows.begin(), rows.end(), 0, std::bit_or<>()) < 0; }

}  // namespace

ArrayPtr take(const ArrayPtr& column, Rows rows) {
  return arrow::MakeArray(take_data(*column->data(), rows, any_null_row(rows)));
}

Batch take(const Batch& batch, Rows rows) {
  const bool has_null_rows = any_null_row(rows);
  Batch taken{.rows = std::ssize(rows)};
  for (const ArrayPtr& column : batch.columns) {
    taken.columns.push_back(arrow::MakeArray(take_data(*column->data(), rows, has_null_rows)));
  }
  return taken;
}

ArrayPtr field_of(const arrow::Array& structs, int field) {
  if (structs.type_id() == arrow::Type::NA || structs.type()->field(field)->type()->id() == arrow::Type::NA) {
    return unread_column(structs.length());
  }
  const auto& fields = static_cast<const arrow::StructArray&>(structs);
  return structs.null_count() == 0 ? fields.field(field) : checked(fields.GetFlattenedField(field));
}

ArrayPtr unread_column(std::int64_t rows) { return std::make_shared<arrow::NullArray>(rows); }

std::int64_t bytes_of(const arrow::Array& column) { return bytes_in(*column.data(), 0, column.length()); }

std::int64_t bytes_of(const Batch& batch) {
  std::int64_t bytes = 0;
  for (const ArrayPtr& column : batch.columns) bytes += bytes_of(*column);
  return bytes;
}

}  // namespace millrace
