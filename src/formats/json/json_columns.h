#pragma once

#include "formats/json/json_piece.h"
#include "formats/layout.h"

namespace millrace {

/// Reads a piece's rows, with every value as text.
Batch read_json_piece(const JsonPiece& piece, const Layout& layout);

}  // namespace millrace
