#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "types/row_loop.h"

/// Functions count text in code points. Columns hold valid UTF-8.
namespace millrace {

inline bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

bool is_ascii(std::string_view text);

/// Counts eight bytes at a time, for text of an `Inputs`, which is padded.
inline std::int64_t padded_length(std::string_view text) {
  const auto continuations = [](std::uint64_t word) {
    return static_cast<std::int64_t>(((((word & ~(word << 1)) >> 7) & 0x0101010101010101) * 0x0101010101010101) >> 56);
  };
  std::int64_t count = std::ssize(text);
  std::uint64_t word = 0;
  for (; text.size() >= 8; text.remove_prefix(8)) {
    std::memcpy(&word, text.data(), 8);
    count -= continuations(word);
  }
  std::memcpy(&word, text.data(), 8);
  return count - continuations(word & ((std::uint64_t{1} << (8 * text.size())) - 1));
}

/// The two ways to count characters. A column that is all ASCII takes the first.
struct AsciiText {
  static std::int64_t length(std::string_view text) { return std::ssize(text); }
  /// Where the first `count` characters end, and where the last `count` start.
  static std::size_t after(std::string_view text, std::int64_t count) {
    return std::clamp<std::int64_t>(count, 0, std::ssize(text));
  }
  static std::size_t before_last(std::string_view text, std::int64_t count) { return text.size() - after(text, count); }
};

struct Utf8Text {
  static std::int64_t length(std::string_view text) { return padded_length(text); }
  static std::size_t after(std::string_view text, std::int64_t count) {
    std::size_t at = 0;
    for (; count > 0 && at < text.size(); --count) at += size_of_character(text[at]);
    return std::min(at, text.size());
  }
  static std::size_t before_last(std::string_view text, std::int64_t count) {
    std::size_t at = text.size();
    while (count > 0 && at > 0) count -= continues_character(text[--at]) ? 0 : 1;
    return at;
  }
  static std::size_t size_of_character(char first) {
    return ((0xE5000000U >> ((static_cast<unsigned char>(first) >> 3) & 0x1E)) & 3) + 1;
  }
};

/// A loop over characters of the first input. `Make` takes one of the two ways, and gives the body for one row.
template <class Make>
constexpr auto per_text(Make /*make*/) {
  return +[](const Inputs& inputs) {
    return is_ascii(all_text(*inputs[0])) ? map_rows(inputs, Make()(AsciiText()))
                                          : map_rows(inputs, Make()(Utf8Text()));
  };
}

inline std::string_view take_character(std::string_view& text) {
  const std::string_view character = text.substr(0, Utf8Text::size_of_character(text.front()));
  text.remove_prefix(character.size());
  return character;
}

std::u32string code_points(std::string_view text);
void append_code_point(TextWriter& out, char32_t code);

/// Throws an `Error` if a value of this size would pass the limit.
void check_value_size(std::int64_t bytes);

}  // namespace millrace
