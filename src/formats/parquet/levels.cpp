#include "formats/parquet/levels.h"

#include <arrow/util/bit_util.h>

#include <bit>
#include <numeric>

namespace millrace::parquet_pages {
namespace {

static_assert(std::endian::native == std::endian::little);

void append_varint(std::uint64_t number, RawBuffer<char>& output) {
  for (; number >= 0x80; number >>= 7) output.push_back(static_cast<char>(number | 0x80));
  output.push_back(static_cast<char>(number));
}

void append_run(std::uint32_t number, std::uint64_t count, int width, RawBuffer<char>& output) {
  append_varint(count << 1, output);
  output.append(reinterpret_cast<const char*>(&number), arrow::bit_util::BytesForBits(width));
}

/// Eight numbers fill `width` bytes. Up to 8 bytes after them are overwritten. `width` is at most 24.
void pack_eight(const std::uint32_t* numbers, int width, char* output) {
  const auto pair = [&](int index) { return numbers[index] | (std::uint64_t{numbers[index + 1]} << width); };
  if (width <= 8) {
    const std::uint64_t word = pair(0) | (pair(2) << 2 * width) | (pair(4) << 4 * width) | (pair(6) << 6 * width);
    std::memcpy(output, &word, sizeof word);
    return;
  }
  std::uint64_t word = 0;
  for (int index = 0, used = 0; index < 8; index += 2) {
    word |= pair(index) << used;
    std::memcpy(output, &word, sizeof word);
    used += 2 * width;
    output += used / 8;
    word >>= used & ~7;
    used %= 8;
  }
}

template <class Write>
void append_sized(RawBuffer<char>& output, Write write) {
  const std::int64_t start = output.size();
  output.append_copies(0, sizeof(std::int32_t));
  write();
  const auto size = static_cast<std::int32_t>(output.size() - start - sizeof(std::int32_t));
  std::memcpy(&output[start], &size, sizeof size);
}

template <class Value>
std::span<const Value> span_of(const RawBuffer<Value>& values) {
  return {values.data(), static_cast<std::size_t>(values.size())};
}

/// The places that a column's values take at some depth: one for each value, null and empty list.
struct Slots {
  RawBuffer<std::int32_t> rows;  ///< In the array at this depth; negative once something above was null or empty.
  RawBuffer<std::uint32_t> definition;
  RawBuffer<std::uint32_t> repetition;  ///< Empty outside lists.
  std::uint32_t most_definition = 0;
  std::uint32_t most_repetition = 0;

  void add(std::int32_t row, std::uint32_t defined, std::uint32_t repeated) {
    rows.push_back(row);
    definition.push_back(defined);
    repetition.push_back(repeated);
  }

  Slots copy() const {
    Slots other{.most_definition = most_definition, .most_repetition = most_repetition};
    other.rows.append(rows.data(), rows.size());
    other.definition.append(definition.data(), definition.size());
    other.repetition.append(repetition.data(), repetition.size());
    return other;
  }
};

void pass_nulls(const arrow::Array& array, Slots& slots) {
  ++slots.most_definition;
  std::int32_t* rows = slots.rows.data();
  std::uint32_t* definition = slots.definition.data();
  const std::int64_t count = slots.rows.size();
  if (array.null_count() == array.length()) {
    std::fill_n(rows, count, -1);
    return;
  }
  const std::uint8_t* validity = array.null_count() > 0 ? array.null_bitmap_data() : nullptr;
  const std::int64_t offset = array.offset();
  for (std::int64_t slot = 0; slot < count; ++slot) {
    if (rows[slot] < 0) continue;
    const int valid = validity == nullptr || arrow::bit_util::GetBit(validity, offset + rows[slot]) ? 1 : 0;
    definition[slot] += valid;
    rows[slot] |= valid - 1;
  }
}

Slots enter_lists(const arrow::Array& array, const Slots& slots) {
  Slots items{.most_definition = slots.most_definition + 1, .most_repetition = slots.most_repetition + 1};
  const std::int32_t* offsets = array.type_id() == arrow::Type::NA ? nullptr : array.data()->GetValues<std::int32_t>(1);
  for (std::int64_t slot = 0; slot < slots.rows.size(); ++slot) {
    const std::int32_t row = slots.rows[slot];
    const std::uint32_t repeated = slots.repetition.empty() ? 0 : slots.repetition[slot];
    if (row < 0 || offsets == nullptr || offsets[row] == offsets[row + 1]) {
      items.add(-1, slots.definition[slot], repeated);
      continue;
    }
    for (std::int32_t item = offsets[row]; item < offsets[row + 1]; ++item) {
      items.add(item, items.most_definition, item == offsets[row] ? repeated : items.most_repetition);
    }
  }
  return items;
}

Leaf leaf_of(const ArrayPtr& values, Slots& slots) {
  Leaf leaf{.values = values, .level_count = slots.rows.size()};
  const auto append_levels = [&](const RawBuffer<std::uint32_t>& levels, std::uint32_t most) {
    append_sized(leaf.levels, [&] { append_hybrid(span_of(levels), std::bit_width(most), leaf.levels); });
  };
  if (slots.most_repetition > 0) append_levels(slots.repetition, slots.most_repetition);
  append_levels(slots.definition, slots.most_definition);
  std::int32_t* kept = slots.rows.data();
  for (const std::int32_t row : span_of(slots.rows)) {
    *kept = row;
    kept += row >= 0 ? 1 : 0;
  }
  leaf.present = {slots.rows.data(), kept};
  return leaf;
}

/// An array of the null type may stand for a field of any type, and so for all that is below it.
void descend(const arrow::Field& field, const ArrayPtr& array, Slots slots, const std::function<void(Leaf)>& handle) {
  const arrow::DataType& type = *field.type();
  // A struct with no fields is written as a column of nulls.
  if (field.nullable()) pass_nulls(type.id() == arrow::Type::NA ? *unread_column(array->length()) : *array, slots);
  const bool unread = array->type_id() == arrow::Type::NA;
  if (type.id() == arrow::Type::STRUCT) {
    for (int index = 0; index < type.num_fields(); ++index) {
      const ArrayPtr child = unread ? array : static_cast<const arrow::StructArray&>(*array).field(index);
      descend(*type.field(index), child, slots.copy(), handle);
    }
  } else if (type.id() == arrow::Type::LIST || type.id() == arrow::Type::MAP) {
    const ArrayPtr items = unread ? array : static_cast<const arrow::ListArray&>(*array).values();
    descend(*type.field(0), items, enter_lists(*array, slots), handle);
  } else {
    handle(leaf_of(array, slots));
  }
}

}  // namespace

void append_hybrid(std::span<const std::uint32_t> numbers, int width, RawBuffer<char>& output) {
  if (numbers.empty()) return;
  if (std::memcmp(numbers.data(), numbers.data() + 1, numbers.size_bytes() - sizeof(std::uint32_t)) == 0) {
    append_run(numbers[0], numbers.size(), width, output);
    return;
  }
  const std::int64_t groups = (std::ssize(numbers) + 7) / 8;
  append_varint((groups << 1) | 1, output);
  char* packed = output.make_room(groups * width);
  for (; numbers.size() > 8; numbers = numbers.subspan(8), packed += width) pack_eight(numbers.data(), width, packed);
  std::array<std::uint32_t, 8> last{};
  std::ranges::copy(numbers, last.begin());
  pack_eight(last.data(), width, packed);
  output.advance(groups * width);
}

void for_each_leaf(const arrow::Field& field, const ArrayPtr& column, const std::function<void(Leaf)>& handle) {
  const std::int64_t count = column->length();
  Slots slots;
  std::int32_t* rows = slots.rows.make_room(count);
  std::iota(rows, rows + count, 0);
  slots.rows.advance(count);
  if (field.type()->num_fields() == 0 && field.type()->id() != arrow::Type::NA && column->null_count() == 0) {
    Leaf leaf{.values = column, .present = span_of(slots.rows), .level_count = count};
    append_sized(leaf.levels, [&] { append_run(1, count, 1, leaf.levels); });
    handle(std::move(leaf));
    return;
  }
  slots.definition.append_copies(0, count);
  descend(field, column, std::move(slots), handle);
}

}  // namespace millrace::parquet_pages
