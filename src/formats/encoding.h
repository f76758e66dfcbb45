#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "formats/compression.h"
#include "formats/text_input.h"
#include "types/raw_buffer.h"

namespace millrace {

/// ICU's name for an encoding, from any spelling; `UTF-8` for an empty one. Fails on one that ICU lacks.
std::string encoding_named(std::string_view spelling);

/// Passes on the text from `offset` as UTF-8. A byte that has no meaning is an error that names its line.
void decode(const TextInput& bytes, std::int64_t offset, const std::string& spelling, const ByteHandler& handle);

/// Converts UTF-8 text. A character that the encoding lacks is an error that names it.
RawBuffer<char> encode(std::string_view utf8, const std::string& spelling);

}  // namespace millrace
