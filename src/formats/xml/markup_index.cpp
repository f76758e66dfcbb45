#include "formats/xml/markup_index.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/xml/markup_index.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Fills one word of each bitmap per 64 bytes. Returns the position of the first forbidden control character.
std::size_t index_markup(const std::uint8_t* text, std::size_t words, std::uint64_t* in_text, std::uint64_t* in_value,
                         std::uint64_t* in_space) {
  const hn::CappedTag<std::uint8_t, 64> tag;
  for (std::size_t word = 0; word < words; ++word) {
    std::uint64_t text_bits = 0;
    std::uint64_t value_bits = 0;
    std::uint64_t space_bits = 0;
    std::uint64_t forbidden_bits = 0;
    HWY_UNROLL(4)
    for (std::size_t lane = 0; lane < 64; lane += hn::Lanes(tag)) {
      const auto bytes = hn::LoadU(tag, text + (word * 64) + lane);
      const auto markup = hn::Or(hn::Eq(bytes, hn::Set(tag, '<')), hn::Eq(bytes, hn::Set(tag, '&')));
      const auto quote = hn::Or(hn::Eq(bytes, hn::Set(tag, '"')), hn::Eq(bytes, hn::Set(tag, '\'')));
      const auto control = hn::Eq(hn::Min(bytes, hn::Set(tag, ' ' - 1)), bytes);
      const auto carriage_return = hn::Eq(bytes, hn::Set(tag, '\r'));
      const auto space = hn::Or(hn::Or(hn::Eq(bytes, hn::Set(tag, ' ')), hn::Eq(bytes, hn::Set(tag, '\n'))),
                                hn::Or(hn::Eq(bytes, hn::Set(tag, '\t')), carriage_return));
      const auto bracket = hn::Eq(bytes, hn::Set(tag, ']'));
      text_bits |= hn::BitsFromMask(tag, hn::Or(markup, hn::Or(carriage_return, bracket))) << lane;
      value_bits |= hn::BitsFromMask(tag, hn::Or(markup, hn::Or(quote, control))) << lane;
      space_bits |= hn::BitsFromMask(tag, space) << lane;
      forbidden_bits |= hn::BitsFromMask(tag, hn::AndNot(space, control)) << lane;
    }
    in_text[word] = text_bits;
    in_value[word] = value_bits;
    in_space[word] = ~space_bits;
    if (forbidden_bits != 0) return (word * 64) + std::countr_zero(forbidden_bits);
  }
  return words * 64;
}

}  // namespace
}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {

HWY_EXPORT(index_markup);

const char* MarkupIndex::build(std::string_view text) {
  const std::size_t words = (text.size() / 64) + 1;
  const std::size_t stride = words + 1;  // A scan loads a whole word from any byte.
  std::uint64_t* bits = words_.make_room(static_cast<std::int64_t>(3 * stride));
  // The zeros after the text are forbidden characters, so the pass always ends on one.
  const std::size_t forbidden = HWY_DYNAMIC_DISPATCH(index_markup)(reinterpret_cast<const std::uint8_t*>(text.data()),
                                                                   words, bits, bits + stride, bits + (2 * stride));
  if (forbidden < text.size()) return text.data() + forbidden;
  for (Stops* stops : {&in_text, &in_value, &in_space}) {
    bits[text.size() / 64] |= std::uint64_t{1} << (text.size() % 64);
    bits[words] = 0;
    *stops = Stops(text.data(), bits);
    bits += stride;
  }
  return nullptr;
}

}  // namespace millrace
#endif
