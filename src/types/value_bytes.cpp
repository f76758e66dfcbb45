#include <arrow/array/util.h>
#include <arrow/util/bit_util.h>

#include <numeric>

#include "types/row_bytes.h"
#include "types/text_builder.h"

// A value starts with a byte that says whether it is there; text has a length instead, which is -1 for null.
// Each item of a list has its size before it, so that items can be found without being read.
namespace millrace::row_bytes {
namespace {

using Length = std::int32_t;
using Id = arrow::Type;

bool is_text(const TypePtr& type) { return type->id() == Id::STRING || type->id() == Id::BINARY; }
bool is_list(const TypePtr& type) { return type->id() == Id::LIST || type->id() == Id::MAP; }

ArrayPtr typed(const ArrayPtr& column, const TypePtr& type) {
  return column->type_id() == Id::NA ? checked(arrow::MakeArrayOfNull(type, column->length())) : column;
}

void put_length(char*& cursor, std::int64_t length) {
  const auto value = static_cast<Length>(length);
  std::memcpy(cursor, &value, sizeof value);
  cursor += sizeof value;
}

Length take_length(const char*& cursor) {
  Length value = 0;
  std::memcpy(&value, cursor, sizeof value);
  cursor += sizeof value;
  return value;
}

/// Calls `action` with the width, as a constant where it is a common one.
template <class Action>
void with_width(int width, const Action& action) {
  if (width == 4) return action(std::integral_constant<int, 4>());
  if (width == 8) return action(std::integral_constant<int, 8>());
  action(width);
}

std::vector<std::int64_t> item_sizes(const Items& items, const TypePtr& list_type) {
  std::vector<std::int64_t> sizes(items.values->length());
  add_value_sizes(items.values, list_type->field(0)->type(), sizes);
  return sizes;
}

void write_lists(const arrow::Array& lists, const TypePtr& type, Cursors cursors) {
  const Items items(lists);
  const std::vector<std::int64_t> sizes = item_sizes(items, type);
  std::vector<char*> item_cursors(sizes.size());
  for (std::int64_t row = 0; char*& cursor : cursors) {
    // A null list may have items in Arrow. They are written, and the list is made null again when it is read.
    *cursor++ = static_cast<char>(lists.IsValid(row));
    put_length(cursor, items.end(row) - items.begin(row));
    for (std::int32_t item = items.begin(row); item < items.end(row); ++item) {
      put_length(cursor, sizes[item]);
      item_cursors[item] = std::exchange(cursor, cursor + sizes[item]);
    }
    ++row;
  }
  write_values(items.values, type->field(0)->type(), item_cursors);
}

ArrayPtr read_texts(const TypePtr& type, std::span<const char*> cursors) {
  TextBuilder texts;
  texts.reserve(std::ssize(cursors), 16 * std::ssize(cursors));
  for (const char*& cursor : cursors) {
    const Length length = take_length(cursor);
    length < 0 ? texts.append_null()
               : texts.append_padded({std::exchange(cursor, cursor + length), static_cast<std::size_t>(length)});
  }
  return texts.finish(type);
}

}  // namespace

Items::Items(const arrow::Array& lists) : offsets(static_cast<const arrow::ListArray&>(lists).raw_value_offsets()) {
  const ArrayPtr& all = static_cast<const arrow::ListArray&>(lists).values();
  values = lists.length() == 0 ? all->Slice(0, 0) : all->Slice(offsets[0], begin(lists.length()));
}

void add_value_sizes(const ArrayPtr& given, const TypePtr& type, Sizes sizes) {
  if (type->id() == Id::NA) return;
  const ArrayPtr column = typed(given, type);
  if (is_text(type)) {
    const auto& texts = static_cast<const arrow::BinaryArray&>(*column);
    for (std::int64_t row = 0; std::int64_t& size : sizes) {
      size += std::int64_t{sizeof(Length)} + (texts.IsValid(row) ? texts.value_length(row) : 0);
      ++row;
    }
    return;
  }
  const int fixed = type->id() == Id::BOOL ? 1 : is_list(type) ? int{sizeof(Length)} : std::max(type->byte_width(), 0);
  for (std::int64_t& size : sizes) size += 1 + fixed;
  if (is_list(type)) {
    const Items items(*column);
    const std::vector<std::int64_t> each = item_sizes(items, type);
    for (std::int64_t row = 0; row < std::ssize(sizes); ++row) {
      for (std::int32_t item = items.begin(row); item < items.end(row); ++item)
        sizes[row] += std::int64_t{sizeof(Length)} + each[item];
    }
    return;
  }
  for (int field = 0; field < type->num_fields(); ++field) {
    add_value_sizes(static_cast<const arrow::StructArray&>(*column).field(field), type->field(field)->type(), sizes);
  }
}

void write_values(const ArrayPtr& given, const TypePtr& type, Cursors cursors) {
  if (type->id() == Id::NA) return;
  const ArrayPtr column = typed(given, type);
  if (is_list(type)) return write_lists(*column, type, cursors);
  const bool has_nulls = column->null_count() > 0;
  if (is_text(type)) {
    const auto& texts = static_cast<const arrow::BinaryArray&>(*column);
    for (std::int64_t row = 0; row < std::ssize(cursors); ++row) {
      const bool is_null = has_nulls && texts.IsNull(row);
      const std::string_view text = is_null ? "" : texts.GetView(row);
      put_length(cursors[row], is_null ? -1 : std::ssize(text));
      cursors[row] = std::ranges::copy(text, cursors[row]).out;
    }
    return;
  }
  for (std::int64_t row = 0; row < std::ssize(cursors); ++row)
    *cursors[row]++ = static_cast<char>(!has_nulls || column->IsValid(row));
  if (type->id() == Id::BOOL) {
    const auto& flags = static_cast<const arrow::BooleanArray&>(*column);
    for (std::int64_t row = 0; char*& cursor : cursors) *cursor++ = static_cast<char>(flags.Value(row++));
  } else if (type->id() == Id::STRUCT) {
    for (int field = 0; field < type->num_fields(); ++field) {
      write_values(static_cast<const arrow::StructArray&>(*column).field(field), type->field(field)->type(), cursors);
    }
  } else {
    with_width(type->byte_width(), [&](auto width) {
      const char* value = column->data()->GetValues<char>(1, column->offset() * width);
      for (char*& cursor : cursors)
        std::memcpy(std::exchange(cursor, cursor + width), std::exchange(value, value + width), width);
    });
  }
}

ArrayPtr read_values(const TypePtr& type, std::span<const char*> cursors) {
  const auto rows = std::ssize(cursors);
  if (type->id() == Id::NA) return std::make_shared<arrow::NullArray>(rows);
  if (is_text(type)) return read_texts(type, cursors);
  NullRows nulls;
  for (std::int64_t row = 0; row < rows; ++row) {
    if (*cursors[row]++ == 0) nulls.add(row, 1);
  }
  const std::int64_t null_count = nulls.count();
  const auto data = arrow::ArrayData::Make(type, rows, {nulls.finish(rows)}, null_count);
  if (is_list(type)) {
    RawBuffer<std::int32_t> offsets;
    std::vector<const char*> items;
    offsets.push_back(0);
    for (const char*& cursor : cursors) {
      for (Length count = take_length(cursor); count > 0; --count) {
        const Length size = take_length(cursor);
        items.push_back(std::exchange(cursor, cursor + size));
      }
      offsets.push_back(static_cast<std::int32_t>(items.size()));
    }
    data->buffers.push_back(offsets.finish());
    data->child_data.push_back(read_values(type->field(0)->type(), items)->data());
  } else if (type->id() == Id::STRUCT) {
    for (const auto& field : type->fields()) data->child_data.push_back(read_values(field->type(), cursors)->data());
  } else if (type->id() == Id::BOOL) {
    RawBuffer<std::uint8_t> bits;
    bits.append_copies(0, arrow::bit_util::BytesForBits(rows));
    for (std::int64_t row = 0; const char*& cursor : cursors)
      arrow::bit_util::SetBitTo(bits.data(), row++, *cursor++ != 0);
    data->buffers.push_back(bits.finish());
  } else {
    RawBuffer<char> values;
    with_width(type->byte_width(), [&](auto width) {
      char* value = values.make_room(rows * width);
      for (const char*& cursor : cursors)
        std::memcpy(std::exchange(value, value + width), std::exchange(cursor, cursor + width), width);
      values.set_end(value);
    });
    data->buffers.push_back(values.finish());
  }
  return arrow::MakeArray(data);
}

}  // namespace millrace::row_bytes
