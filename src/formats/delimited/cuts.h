#pragma once

#include <cstdint>
#include <optional>

#include "formats/delimited/layout.h"

namespace millrace::delimited {

/// A likely start of a row soon after `offset`, judged from the `window` bytes there alone.
std::optional<std::int64_t> guess_cut(const TextInput& text, const Layout& layout, std::int64_t offset,
                                      std::int64_t window);

/// The end of the last row that fits in `length` bytes from the row at `begin`, or else of that row. Throws `Fault`.
std::int64_t exact_cut(const TextInput& text, const Layout& layout, std::int64_t begin, std::int64_t length);

}  // namespace millrace::delimited
