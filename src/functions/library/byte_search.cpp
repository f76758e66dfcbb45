#include "functions/library/byte_search.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "functions/library/byte_search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// A bit for each of 32 bytes that equals `wanted`.
HWY_INLINE std::uint64_t marks_of(const char* text, char wanted) {
  const hn::CappedTag<std::uint8_t, 32> tag;
  std::uint64_t marks = 0;
  for (std::size_t at = 0; at < 32; at += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(text) + at);
    marks |= hn::BitsFromMask(tag, hn::Eq(bytes, hn::Set(tag, static_cast<std::uint8_t>(wanted)))) << at;
  }
  return marks;
}

void find_ends_of_needle(std::string_view text, std::string_view needle, RawBuffer<std::int32_t>& places) {
  const std::size_t last = needle.size() - 1;
  const auto candidates = [&](std::size_t at) {
    return marks_of(text.data() + at, needle[0]) & marks_of(text.data() + at + last, needle[last]);
  };
  for (std::size_t at = 0; at + last < text.size(); at += 64) {
    const std::size_t left = text.size() - last - at;
    std::uint64_t marks = candidates(at) | (left > 32 ? candidates(at + 32) << 32 : 0);
    if (left < 64) marks &= (std::uint64_t{1} << left) - 1;
    std::int32_t* out = places.make_room(64);
    places.advance(static_cast<std::int64_t>(hwy::PopCount(marks)));
    // Writing a fixed number, wanted or not, keeps the branch predictable.
    do {
#pragma GCC unroll 8
      for (int index = 0; index < 8; ++index, marks &= marks - 1)
        *out++ = static_cast<std::int32_t>(at) + std::countr_zero(marks);
    } while (marks != 0);
  }
}

}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {

HWY_EXPORT(find_ends_of_needle);

void find_all(std::string_view text, std::string_view needle, RawBuffer<std::int32_t>& places) {
  HWY_DYNAMIC_DISPATCH(find_ends_of_needle)(text, needle, places);
  if (needle.size() <= 2) return;
  places.set_end(std::remove_if(places.data(), places.end(), [&](std::int32_t place) {
    return std::memcmp(text.data() + place, needle.data(), needle.size()) != 0;
  }));
}

}  // namespace millrace
#endif
