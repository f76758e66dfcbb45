#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "formats/documents/outline.h"

/// Cuts one large file into parts that different machines read.
namespace millrace {

struct InputFormat;
struct SourceFile;

constexpr ByteRange whole_file{0, std::numeric_limits<std::int64_t>::max()};

/// Thrown by the reader of a part whose end was guessed wrongly. The parts after it are then wrong too.
struct WrongPart {};

/// How a file's parts are to be found. A guess reads a little around each cut, and exact cuts read the whole file.
struct CutRequest {
  std::int64_t parts = 1;
  bool exactly = false;

  /// The offsets at which even parts would meet.
  std::vector<std::int64_t> even_cuts(std::int64_t size) const;
};

/// The offsets at which the parts meet, in order; none if the file can only be read whole. A document that has to be
/// outlined first keeps its outline.
std::vector<std::int64_t> cut_file(const InputFormat& format, SourceFile& file, const Layout& layout,
                                   CutRequest request, const Resources& resources);

/// The part between two such offsets, with no more of the outline than it needs.
SourceFile part_of(SourceFile file, ByteRange part);

/// Leaves the pieces that start in the part.
std::vector<Piece> pieces_in(std::vector<Piece> pieces, ByteRange part);

}  // namespace millrace
