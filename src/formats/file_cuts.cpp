#include "formats/file_cuts.h"

#include "formats/delimited/reader.h"
#include "formats/input_format.h"
#include "formats/json/json_outline.h"
#include "formats/xml/xml_reader.h"

namespace millrace {
namespace {

std::vector<std::int64_t> cuts_between_pieces(const Outline& outline, std::int64_t size, const Layout& layout,
                                              CutRequest request, const Resources& resources) {
  const std::vector<Piece> pieces = sliced_pieces(outline, size, layout, 0, resources);
  std::vector<std::int64_t> cuts;
  for (const std::int64_t even : request.even_cuts(size)) {
    const auto next = std::ranges::lower_bound(pieces, even, {}, [](const Piece& piece) { return piece.extent.begin; });
    if (next != pieces.end() && (cuts.empty() || cuts.back() < next->extent.begin)) cuts.push_back(next->extent.begin);
  }
  return cuts;
}

std::vector<std::int64_t> cut_json(const InputFormat& format, SourceFile& file, const Layout& layout,
                                   CutRequest request, const Resources& resources) {
  const auto text = open_text(file.input, format.delimited.encoding, resources);
  if (text->is_spooled()) return {};
  if (!file.outline) file.outline = std::make_shared<Outline>(outline_json(*text, resources));
  return cuts_between_pieces(*file.outline, text->size(), layout, request, resources);
}

std::vector<std::int64_t> cut_xml(const InputFormat& format, SourceFile& file, const Layout& layout, CutRequest request,
                                  const Resources& resources) {
  if (layout.sliced.empty() || format.xml.validation != XmlValidation::none) return {};
  const XmlText text = open_xml_text(file.input, format.xml, resources);
  if (text.input->is_spooled()) return {};
  const std::int64_t size = text.input->size();
  if (!file.outline && !request.exactly) {
    if (const auto guessed = guess_xml_cuts(text, layout, request.even_cuts(size), resources)) return *guessed;
  }
  if (!file.outline) file.outline = outline_xml(text, resources);
  return cuts_between_pieces(*file.outline, size, layout, request, resources);
}

}  // namespace

std::vector<std::int64_t> CutRequest::even_cuts(std::int64_t size) const {
  std::vector<std::int64_t> cuts;
  for (std::int64_t part = 1; part < parts && parts <= size; ++part) cuts.push_back(size / parts * part);
  return cuts;
}

std::vector<std::int64_t> cut_file(const InputFormat& format, SourceFile& file, const Layout& layout,
                                   CutRequest request, const Resources& resources) {
  using enum InputFormat::Kind;
  // Every part would unpack or decode all of the file again.
  if (!file.input.compression.empty()) return {};
  if (format.kind == parquet) return request.even_cuts(file.input.stored.size);
  if (format.kind == json) return cut_json(format, file, layout, request, resources);
  if (format.kind == xml) return cut_xml(format, file, layout, request, resources);
  if (format.kind == delimited) return cut_delimited(file.input, format.delimited, request, resources);
  return {};
}

SourceFile part_of(SourceFile file, ByteRange part) {
  file.part = part;
  if (!file.outline) return file;
  auto outline = std::make_shared<Outline>();
  outline->names = file.outline->names;
  outline->containers = file.outline->containers;
  const std::vector<Outline::Cut>& cuts = file.outline->cuts;
  outline->cuts.assign(std::ranges::lower_bound(cuts, part.begin, {}, &Outline::Cut::offset),
                       std::ranges::upper_bound(cuts, part.end, {}, &Outline::Cut::offset));
  file.outline = std::move(outline);
  return file;
}

std::vector<Piece> pieces_in(std::vector<Piece> pieces, ByteRange part) {
  std::erase_if(pieces,
                [&](const Piece& piece) { return piece.extent.begin < part.begin || piece.extent.begin >= part.end; });
  return pieces;
}

}  // namespace millrace
