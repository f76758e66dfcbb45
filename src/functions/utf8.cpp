#include "functions/utf8.h"

#include <simdutf.h>

#include "base/diagnostic.h"
#include "base/limits.h"

namespace millrace {

bool is_ascii(std::string_view text) { return simdutf::validate_ascii(text.data(), text.size()); }

std::u32string code_points(std::string_view text) {
  std::u32string codes(text.size(), 0);
  codes.resize(simdutf::convert_utf8_to_utf32(text.data(), text.size(), codes.data()));
  return codes;
}

void append_code_point(TextWriter& out, char32_t code) {
  char* bytes = out.bytes().make_room(4);
  out.bytes().set_end(bytes + simdutf::convert_utf32_to_utf8(&code, 1, bytes));
}

void check_value_size(std::int64_t bytes) {
  if (bytes > limits::value_bytes)
    throw Error("too-large", "an expression makes a value of more than {} MB", limits::value_bytes >> 20);
}

}  // namespace millrace
