#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "types/raw_buffer.h"

namespace millrace {

/// A set of rows, as a bit for each. Bits past the last row mean nothing.
class Bits {
 public:
  Bits(std::int64_t rows, bool value);
  /// These take a column that may be constant.
  static Bits valid(const arrow::Array& column, std::int64_t rows);
  /// The rows that hold `wanted`, and so are not null.
  static Bits equal_to(bool wanted, const arrow::Array& column, std::int64_t rows);

  Bits& operator&=(const Bits& other) { return combine(other, std::bit_and<>()); }
  Bits& operator|=(const Bits& other) { return combine(other, std::bit_or<>()); }
  Bits& operator-=(const Bits& other) {
    return combine(other, [](std::uint64_t ours, std::uint64_t theirs) { return ours & ~theirs; });
  }
  void invert();
  /// The members of this set that `marks`, which has a bit for each member, picks.
  Bits members_marked(const Bits& marks) const;

  std::int64_t count() const;
  bool any_in(std::int64_t begin, std::int64_t end) const {
    for (; end - begin > 56; begin += 56) {
      if (any_of_few(begin, 56)) return true;
    }
    return any_of_few(begin, end - begin);
  }
  std::vector<std::int32_t> members() const;

  std::uint8_t* bytes() { return reinterpret_cast<std::uint8_t*>(words_.data()); }
  const std::uint8_t* bytes() const { return reinterpret_cast<const std::uint8_t*>(words_.data()); }
  std::shared_ptr<arrow::Buffer> finish() { return words_.finish(); }

 private:
  Bits(std::int64_t rows, const std::uint8_t* bits, std::int64_t offset);

  template <class Operation>
  Bits& combine(const Bits& other, Operation operation) {
    std::transform(words_.data(), words_.end(), other.words_.data(), words_.data(), operation);
    return *this;
  }
  bool any_of_few(std::int64_t begin, std::int64_t count) const {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes() + (begin >> 3), 8);
    return ((word >> (begin & 7)) & ((std::uint64_t{1} << count) - 1)) != 0;
  }

  RawBuffer<std::uint64_t> words_;
  std::int64_t rows_;
};

}  // namespace millrace
