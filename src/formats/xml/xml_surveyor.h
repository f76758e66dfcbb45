#pragma once

#include <cstdint>
#include <vector>

#include "formats/documents/outline.h"
#include "formats/documents/shape.h"
#include "formats/xml/xml_text.h"

namespace millrace {

/// The start tags of the elements that are open at a cut, outermost first.
using OpenTags = std::vector<ByteRange>;

/// What one stretch of a document holds.
struct Stretch {
  /// An element that is open at the start or the end of the stretch.
  struct Element {
    struct Section {
      std::int64_t begin;
      ShapeNode* child;
    };
    ByteRange opening;
    ShapeNode* node = nullptr;
    std::vector<Section> sections;
    std::int64_t content_end = 0;
  };

  Shape shape;
  std::vector<Element> closed;
  std::vector<Element> open;
  std::int64_t end = 0;

  OpenTags open_tags() const;
};

/// Surveys `range`. If that stops short of the end of the file it is a guess, and throws `WrongCut` unless it stays
/// inside the innermost open element and ends between two of its children.
Stretch survey_stretch(const XmlText& text, const OpenTags& open, ByteRange range, const SurveyOptions& options);

/// Surveys from `begin` to a good place for a cut: a morsel further on, between two children of a large element.
Stretch survey_to_next_cut(const XmlText& text, const OpenTags& open, std::int64_t begin, const SurveyOptions& options,
                           const Resources& resources);

}  // namespace millrace
