#include "functions/bits.h"

#include <arrow/util/bitmap_ops.h>

#include <bit>

#include "types/row_loop.h"

namespace millrace {

Bits::Bits(std::int64_t rows, bool value) : rows_(rows) {
  const std::int64_t words = (rows + 63) / 64;
  std::memset(words_.make_room(words), value ? 0xFF : 0, 8 * words);
  words_.advance(words);
}

Bits::Bits(std::int64_t rows, const std::uint8_t* bits, std::int64_t offset) : Bits(rows, false) {
  arrow::internal::CopyBitmap(bits, offset, rows, bytes(), 0);
}

Bits Bits::valid(const arrow::Array& column, std::int64_t rows) {
  if (column.null_count() == 0 || column.null_count() == column.length()) return {rows, column.null_count() == 0};
  return {rows, column.null_bitmap_data(), column.offset()};
}

Bits Bits::equal_to(bool wanted, const arrow::Array& column, std::int64_t rows) {
  if (column.null_count() == column.length()) return {rows, false};
  if (column.length() == 1) return {rows, Reader<bool>(column)[0] == wanted};
  Bits bits(rows, column.data()->GetValues<std::uint8_t>(1, 0), column.offset());
  if (!wanted) bits.invert();
  if (column.null_count() > 0) bits &= valid(column, rows);
  return bits;
}

void Bits::invert() { std::transform(words_.data(), words_.end(), words_.data(), std::bit_not<>()); }

Bits Bits::members_marked(const Bits& marks) const {
  Bits picked(rows_, false);
  for (std::int64_t index = 0; const std::int32_t row : members()) {
    picked.words_[row >> 6] |= std::uint64_t{bit_at(marks.bytes(), index++)} << (row & 63);
  }
  return picked;
}

std::int64_t Bits::count() const { return arrow::internal::CountSetBits(bytes(), 0, rows_); }

std::vector<std::int32_t> Bits::members() const {
  std::vector<std::int32_t> rows(count());
  auto next = rows.begin();
  for (std::int32_t index = 0; next != rows.end(); ++index) {
    for (std::uint64_t word = words_[index]; word != 0 && next != rows.end(); word &= word - 1) {
      *next++ = (64 * index) + std::countr_zero(word);
    }
  }
  return rows;
}

}  // namespace millrace
