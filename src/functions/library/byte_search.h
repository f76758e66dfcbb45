#pragma once

#include <cstdint>
#include <string_view>

#include "types/raw_buffer.h"

namespace millrace {

/// Appends the offset of every place where `needle`, which is not empty, starts in `text`; places may overlap.
/// The text must be padded as that of an `Inputs` is.
void find_all(std::string_view text, std::string_view needle, RawBuffer<std::int32_t>& places);

}  // namespace millrace
