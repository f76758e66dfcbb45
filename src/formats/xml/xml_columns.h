#pragma once

#include "formats/documents/outline.h"
#include "formats/layout.h"
#include "formats/xml/xml_text.h"

namespace millrace {

/// Reads a piece of a document as one row of text values. If the end of its body `is_guess`, throws `WrongCut` unless
/// the body stays inside the element that is open around it and ends between two of its children.
Batch read_xml_piece(const XmlText& text, const Piece& piece, bool is_guess, const Layout& layout);

}  // namespace millrace
