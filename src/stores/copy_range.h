#pragma once

#include <arrow/io/interfaces.h>

#include <algorithm>

#include "base/cancellation.h"
#include "types/batch.h"

namespace millrace {

/// Copies a range that lies inside the file.
inline void copy_range(arrow::io::RandomAccessFile& from, std::int64_t offset, std::int64_t length,
                       arrow::io::OutputStream& to, const Cancellation& cancellation) {
  std::string piece(std::min(length, std::int64_t{1} << 20), '\0');
  for (const std::int64_t end = offset + length; offset < end; offset += std::ssize(piece)) {
    cancellation.check();
    piece.resize(std::min(std::ssize(piece), end - offset));
    if (checked(from.ReadAt(offset, std::ssize(piece), piece.data())) < std::ssize(piece))
      throw Error("source-changed", "a file ended early while it was copied");
    check(to.Write(piece));
  }
}

}  // namespace millrace
