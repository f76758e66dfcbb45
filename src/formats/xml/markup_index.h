#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "types/raw_buffer.h"

namespace millrace {

/// One bit per byte of some XML text, set where a scan must stop. The end of the text is a stop too.
class Stops {
 public:
  Stops() = default;
  Stops(const char* text, const std::uint64_t* bits) : text_(text), bits_(reinterpret_cast<const char*>(bits)) {}

  /// The first stop at or after `from`.
  const char* next(const char* from) const {
    static_assert(std::endian::native == std::endian::little);
    const std::size_t position = from - text_;
    const char* bits = bits_ + (position / 8);
    std::uint64_t word = load(bits) >> (position % 8);
    if (word != 0) [[likely]] {
      return from + std::countr_zero(word);
    }
    do {
      bits += sizeof word;
    } while ((word = load(bits)) == 0);
    return text_ + ((bits - bits_) * 8) + std::countr_zero(word);
  }

 private:
  static std::uint64_t load(const char* bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }

  const char* text_ = nullptr;
  const char* bits_ = nullptr;
};

/// The SIMD pass over XML text, after which no scan looks at a byte that is only data.
class MarkupIndex {
 public:
  /// `buffer_padding` zeros follow `text`. Returns the first control character that XML forbids, if there is one.
  const char* build(std::string_view text);

  Stops in_text;   ///< `<`, `&`, `]` and carriage returns
  Stops in_value;  ///< Quotes, `<`, `&`, tabs and line breaks
  Stops in_space;  ///< All but white space

 private:
  RawBuffer<std::uint64_t> words_;
};

}  // namespace millrace
