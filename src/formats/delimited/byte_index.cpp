#include "formats/delimited/byte_index.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/delimited/byte_index.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each kind of processor, so it comes first.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace millrace::delimited::HWY_NAMESPACE {

namespace simd = hwy::HWY_NAMESPACE;

void mark_bytes(const char* text, std::int64_t word_count, std::string_view chosen, std::uint64_t* words) {
  const simd::CappedTag<std::uint8_t, 64> tag;
  const auto first = simd::Set(tag, chosen[0]);
  const auto second = simd::Set(tag, chosen[1 % chosen.size()]);
  const auto third = simd::Set(tag, chosen[2 % chosen.size()]);
  const auto fourth = simd::Set(tag, chosen[3 % chosen.size()]);
  const auto* block = reinterpret_cast<const std::uint8_t*>(text);
  for (std::int64_t index = 0; index < word_count; ++index, block += 64) {
    std::uint64_t word = 0;
    HWY_UNROLL(4)
    for (std::size_t lane = 0; lane < 64; lane += simd::Lanes(tag)) {
      const auto bytes = simd::LoadU(tag, block + lane);
      const auto found = simd::Or(simd::Or(simd::Eq(bytes, first), simd::Eq(bytes, second)),
                                  simd::Or(simd::Eq(bytes, third), simd::Eq(bytes, fourth)));
      word |= simd::BitsFromMask(tag, found) << lane;
    }
    words[index] = word;
  }
}

}  // namespace millrace::delimited::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace::delimited {

HWY_EXPORT(mark_bytes);

ByteIndex::ByteIndex(std::string_view text, std::string_view chosen) {
  const std::int64_t last = std::ssize(text) / 64;
  std::uint64_t* words = words_.make_room(last + 2);
  if (chosen.empty() || text.empty()) {
    std::fill_n(words, last + 1, 0);
  } else {
    HWY_DYNAMIC_DISPATCH(mark_bytes)(text.data(), last + 1, chosen, words);
  }
  // The end of the text stops every search.
  words[last] |= std::uint64_t{1} << (text.size() % 64);
  words[last + 1] = 0;
}

}  // namespace millrace::delimited
#endif
