#pragma once

#include "formats/compression.h"

namespace millrace {

/// Unpacks gzip or zlib streams that follow each other. False if the input is not that, or ends early.
[[nodiscard]] bool inflate_streams(arrow::io::InputStream& input, const ByteHandler& handle);

}  // namespace millrace
