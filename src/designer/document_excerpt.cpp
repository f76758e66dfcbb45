#include "designer/document_excerpt.h"

#include <algorithm>

#include "formats/json/json_piece.h"

namespace millrace::designer {
namespace {

constexpr std::int64_t excerpt_bytes = std::int64_t{3} << 20;

/// Whether both cuts lie in one run of like children, so that what is between them can be left out.
bool are_in_one_list(const Outline& outline, Outline::Cut first, Outline::Cut second) {
  if (first.container != second.container || first.container == Outline::none) return false;
  const Outline::Container& container = outline.containers[first.container];
  const auto section_of = [&](Outline::Cut cut) {
    return std::ranges::upper_bound(container.sections, cut.offset, {}, &Outline::Section::begin);
  };
  return container.is_array || section_of(first) == section_of(second);
}

Piece excerpt_of(const Outline& outline, std::int64_t size) {
  const std::vector<Outline::Cut>& cuts = outline.cuts;
  Piece piece{.body = {{0, cuts.front().offset}}};
  for (std::size_t cut = 0; cut < cuts.size(); ++cut) {
    if (piece.bytes() > excerpt_bytes) {
      for (int open = cuts[cut].container; open != Outline::none; open = outline.containers[open].parent)
        piece.after.push_back({.text = outline.containers[open].closing});
      break;
    }
    while (cut + 1 < cuts.size() && are_in_one_list(outline, cuts[cut], cuts[cut + 1])) ++cut;
    piece.body.push_back({cuts[cut].offset, cut + 1 < cuts.size() ? cuts[cut + 1].offset : size});
  }
  return piece;
}

std::string xml_of(const TextInput& input, const Piece& piece) {
  std::string text;
  RawBuffer<char> bytes;
  for (const ByteRange& range : piece.body) {
    input.read(range.begin, range.size(), bytes);
    text += view_of(bytes);
  }
  for (const Piece::Closing& closing : piece.after) text += closing.text;
  return text;
}

bool is_cut_between_rows(const Outline& outline) {
  const int first = outline.cuts.front().container;
  return first == Outline::none ||
         (outline.containers[first].is_array && outline.containers[first].parent == Outline::none);
}

}  // namespace

bool replace_with_excerpt(SourceFile& file, const InputFormat& format, const Resources& resources) {
  if (!file.outline || file.outline->cuts.empty() || is_cut_between_rows(*file.outline)) return false;
  const bool is_xml = format.kind == InputFormat::Kind::xml;
  const auto input = is_xml ? open_xml_text(file.input, format.xml, resources).input
                            : open_text(file.input, format.delimited.encoding, resources);
  if (input->size() <= excerpt_bytes) return false;
  const Piece piece = excerpt_of(*file.outline, input->size());
  const std::string text = is_xml ? xml_of(*input, piece) : std::string(JsonPiece(*input, piece).text());
  const StoredFile stored{.name = file.input.name(), .size = std::ssize(text)};
  file.input = file_of_text(text, resources);
  file.input.stored = stored;
  file.outline = nullptr;
  return true;
}

}  // namespace millrace::designer
