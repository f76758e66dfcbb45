#include <arrow/util/endian.h>
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "types/row_bytes.h"
#include "types/row_loop.h"
#include "types/take.h"

// A key is a byte that places nulls, and then the value: zeros for a null number, and no items for a null text or list.
namespace millrace::row_bytes {
namespace {

using Id = arrow::Type;

enum Marker : char { low_null, present, high_null };
constexpr char sign_bit = '\x80';

/// The values of a text column, with nothing for a null.
class Texts {
 public:
  explicit Texts(const arrow::Array& column) : texts_(column), valid_(column) {}
  std::string_view operator[](std::int64_t row) const { return valid_[row] ? texts_.at(row) : ""; }

 private:
  TextReader texts_;
  ValidityReader valid_;
};

/// UTF-8 never has the byte 255, so adding one frees zero to end the text, and no sum carries into the next byte.
char* write_text(std::string_view text, char* out) {
  const auto raise = [&]<class Word>(std::size_t at, Word word) {
    std::memcpy(&word, text.data() + at, sizeof word);
    word += static_cast<Word>(0x0101010101010101);
    std::memcpy(out + at, &word, sizeof word);
  };
  // The last word overlaps the one before, so nothing past the text is touched.
  if (text.size() >= 8) {
    for (std::size_t at = 0; at + 8 < text.size(); at += 8) raise(at, std::uint64_t{});
    raise(text.size() - 8, std::uint64_t{});
  } else if (text.size() >= 4) {
    raise(0, std::uint32_t{});
    raise(text.size() - 4, std::uint32_t{});
  } else if (!text.empty()) {
    for (const std::size_t at : {std::size_t{0}, text.size() / 2, text.size() - 1}) raise(at, std::uint8_t{});
  }
  out[text.size()] = 0;
  return out + text.size() + 1;
}

/// With a null list's items, which Arrow allows, left out.
ArrayPtr without_hidden_items(const ArrayPtr& lists) {
  if (lists->null_count() == 0) return lists;
  std::vector<std::int32_t> rows(lists->length());
  for (std::int32_t row = 0; row < lists->length(); ++row) rows[row] = lists->IsValid(row) ? row : -1;
  return take(lists, rows);
}

std::vector<std::int64_t> item_sizes(const Items& items) {
  std::vector<std::int64_t> sizes(items.values->length());
  add_key_sizes(items.values, sizes);
  return sizes;
}

template <class Float, class Bits>
void write_floats(const arrow::Array& column, Cursors cursors) {
  const auto* values = column.data()->GetValues<Float>(1);
  for (std::int64_t row = 0; row < std::ssize(cursors); ++row) {
    const Float value = column.IsNull(row)        ? 0
                        : std::isnan(values[row]) ? std::numeric_limits<Float>::quiet_NaN()
                                                  : values[row] + Float{0};
    const auto bits = std::bit_cast<Bits>(value);
    const Bits ordered = value < 0 ? ~bits : bits | ~(~Bits{0} >> 1);
    cursors[row] =
        std::ranges::reverse_copy(std::bit_cast<std::array<char, sizeof ordered>>(ordered), cursors[row]).out;
  }
}

/// Integers, decimals, dates and times.
template <class Word>
void write_words(const arrow::Array& column, Cursors cursors) {
  const Word flipped = arrow::is_unsigned_integer(column.type_id()) ? 0 : Word{1} << ((8 * sizeof(Word)) - 1);
  const Reader<Word> values(column);
  const ValidityReader valid(column);
  for (std::int64_t row = 0; char*& cursor : cursors) {
    const Word ordered = arrow::bit_util::ToBigEndian(static_cast<Word>((valid[row] ? values.at(row) : 0) ^ flipped));
    std::memcpy(std::exchange(cursor, cursor + sizeof ordered), &ordered, sizeof ordered);
    ++row;
  }
}

/// The same for any width.
void write_whole_numbers(const arrow::Array& column, Cursors cursors) {
  const int width = column.type()->byte_width();
  const bool is_signed = !arrow::is_unsigned_integer(column.type_id());
  const ValidityReader valid(column);
  const char* value = column.data()->GetValues<char>(1, column.offset() * width);
  for (std::int64_t row = 0; row < std::ssize(cursors); ++row, value += width) {
    char* const out = std::exchange(cursors[row], cursors[row] + width);
    valid[row] ? std::reverse_copy(value, value + width, out) : std::fill_n(out, width, 0);
    if (is_signed) *out ^= sign_bit;
  }
}

void write_lists(const ArrayPtr& column, Cursors cursors) {
  const ArrayPtr lists = without_hidden_items(column);
  const Items items(*lists);
  const std::vector<std::int64_t> sizes = item_sizes(items);
  std::vector<char*> item_cursors(sizes.size());
  for (std::int64_t row = 0; row < std::ssize(cursors); ++row) {
    char*& cursor = cursors[row];
    for (std::int32_t item = items.begin(row); item < items.end(row); ++item) {
      *cursor++ = 1;
      item_cursors[item] = std::exchange(cursor, cursor + sizes[item]);
    }
    *cursor++ = 0;
  }
  write_keys(items.values, false, true, item_cursors);
}

void write_ascending(const ArrayPtr& column, Cursors cursors) {
  const auto for_each_row = [&](const auto& write) {
    for (std::int64_t row = 0; row < std::ssize(cursors); ++row) cursors[row] = write(row, cursors[row]);
  };
  switch (column->type_id()) {
    case Id::NA:
      return;
    case Id::BOOL:
      return for_each_row([&](std::int64_t row, char* out) {
        *out = static_cast<char>(column->IsValid(row) && static_cast<const arrow::BooleanArray&>(*column).Value(row));
        return out + 1;
      });
    case Id::STRING:
      return for_each_row(
          [texts = Texts(*column)](std::int64_t row, char* out) { return write_text(texts[row], out); });
    case Id::BINARY:
      return for_each_row([texts = Texts(*column)](std::int64_t row, char* out) {
        for (const char byte : texts[row]) out = std::ranges::copy(std::array{'\1', byte}, out).out;
        *out = 0;
        return out + 1;
      });
    case Id::FIXED_SIZE_BINARY:
      return for_each_row([&](std::int64_t row, char* out) {
        const auto& values = static_cast<const arrow::FixedSizeBinaryArray&>(*column);
        return values.IsNull(row) ? std::fill_n(out, values.byte_width(), 0)
                                  : std::ranges::copy(values.GetView(row), out).out;
      });
    case Id::FLOAT:
      return write_floats<float, std::uint32_t>(*column, cursors);
    case Id::DOUBLE:
      return write_floats<double, std::uint64_t>(*column, cursors);
    case Id::LIST:
      return write_lists(column, cursors);
    case Id::STRUCT:
      for (int field = 0; field < column->num_fields(); ++field)
        write_keys(field_of(*column, field), false, true, cursors);
      return;
    default:
      if (column->type()->byte_width() == 4) return write_words<std::uint32_t>(*column, cursors);
      if (column->type()->byte_width() == 8) return write_words<std::uint64_t>(*column, cursors);
      write_whole_numbers(*column, cursors);
  }
}

}  // namespace

bool can_be_key(const arrow::DataType& type) {
  if (type.id() == Id::MAP) return false;
  return std::ranges::all_of(type.fields(), [](const auto& field) { return can_be_key(*field->type()); });
}

void add_key_sizes(const ArrayPtr& column, Sizes sizes) {
  const Id::type id = column->type_id();
  const bool has_last_byte = id == Id::BOOL || id == Id::STRING || id == Id::BINARY || id == Id::LIST;
  const int fixed = has_last_byte ? 1 : std::max(column->type()->byte_width(), 0);
  for (std::int64_t& size : sizes) size += 1 + fixed;
  if (id == Id::STRING || id == Id::BINARY) {
    const Texts texts(*column);
    for (std::int64_t row = 0; std::int64_t& size : sizes)
      size += std::ssize(texts[row++]) * (id == Id::BINARY ? 2 : 1);
  } else if (id == Id::LIST) {
    const ArrayPtr lists = without_hidden_items(column);
    const Items items(*lists);
    const std::vector<std::int64_t> each = item_sizes(items);
    for (std::int64_t row = 0; row < std::ssize(sizes); ++row) {
      for (std::int32_t item = items.begin(row); item < items.end(row); ++item) sizes[row] += 1 + each[item];
    }
  } else {
    for (int field = 0; field < column->num_fields(); ++field) add_key_sizes(field_of(*column, field), sizes);
  }
}

void write_keys(const ArrayPtr& column, bool descending, bool nulls_first, Cursors cursors) {
  const ValidityReader valid(*column);
  const Marker null_marker = nulls_first ? low_null : high_null;
  for (std::int64_t row = 0; char*& cursor : cursors) *cursor++ = valid[row++] ? present : null_marker;
  const std::vector<char*> starts(cursors.begin(), descending ? cursors.end() : cursors.begin());
  write_ascending(column, cursors);
  for (std::size_t row = 0; row < starts.size(); ++row) {
    std::transform(starts[row], cursors[row], starts[row], [](char byte) { return static_cast<char>(~byte); });
  }
}

}  // namespace millrace::row_bytes
