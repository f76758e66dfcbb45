#pragma once

#include <memory>

#include "formats/documents/outline.h"
#include "formats/file_cuts.h"
#include "formats/file_reader.h"
#include "formats/xml/xml_text.h"

namespace millrace {

/// Reads a document as one row, or as a row for each slice that `layout` allows. `outline` is from a survey, if there
/// was one. `layout` and `resources` outlive the reader.
std::unique_ptr<FileReader> open_xml(XmlText text, const Layout& layout, std::shared_ptr<const Outline> outline,
                                     const Resources& resources, ByteRange part = whole_file);

/// A likely start of a record soon after each offset. Nothing if the document cannot be read in parts without an
/// outline.
std::optional<std::vector<std::int64_t>> guess_xml_cuts(const XmlText& text, const Layout& layout,
                                                        const std::vector<std::int64_t>& offsets,
                                                        const Resources& resources);

std::shared_ptr<const Outline> outline_xml(const XmlText& text, const Resources& resources);

}  // namespace millrace
