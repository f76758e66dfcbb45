#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "types/raw_buffer.h"

namespace millrace::delimited {

/// Finds the next of a few chosen bytes in a text in constant time, from one bit per byte that a SIMD pass sets.
class ByteIndex {
 public:
  /// A handle that is cheap to copy, so that a loop can keep it in a register.
  struct Finder {
    const char* bits;

    /// The first chosen byte at or after `position`, or else the size of the text, which `position` must not pass.
    std::int64_t next(std::int64_t position) const {
      static_assert(std::endian::native == std::endian::little);
      while (true) {
        std::uint64_t word = 0;
        std::memcpy(&word, bits + (position >> 3), sizeof word);
        word >>= position & 7;
        if (word != 0) [[likely]]
          return position + std::countr_zero(word);
        position = (position & ~std::int64_t{7}) + 64;
      }
    }
  };

  /// Looks for up to four `chosen` bytes. `buffer_padding` bytes after the text must be readable.
  ByteIndex(std::string_view text, std::string_view chosen);

  Finder finder() const { return {reinterpret_cast<const char*>(words_.data())}; }
  std::int64_t next(std::int64_t position) const { return finder().next(position); }

 private:
  RawBuffer<std::uint64_t> words_;
};

}  // namespace millrace::delimited
