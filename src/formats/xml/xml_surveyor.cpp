#include "formats/xml/xml_surveyor.h"

#include <deque>
#include <limits>

#include "base/limits.h"
#include "formats/file_reader.h"
#include "formats/xml/xml_parser.h"

namespace millrace {
namespace {

struct CutFound {};

class Surveyor {
 public:
  using Node = ShapeNode;

  Surveyor(Stretch& stretch, const SurveyOptions& options) : stretch_(stretch), options_(options) {}

  /// Parses the start tags that are open where the stretch begins. What they hold was counted before.
  void reopen(XmlParser<Surveyor>& parser, const OpenTags& open) {
    followed_depth_ = static_cast<int>(open.size());
    for (const ByteRange& tag : open) parser.parse(tag);
    reopened_ = followed_depth_;
    for (Stretch::Element& element : stretch_.open) element.sections.clear();
    for (const auto& node : stretch_.shape.nodes()) node->values = node->bytes = node->instances = 0;
  }

  void look_for_cut(std::int64_t begin, std::int64_t spacing) {
    followed_depth_ = limits::nesting_depth;
    earliest_cut_ = begin + spacing;
    spacing_ = spacing;
  }

  void finish() {
    for (const Stretch::Element& element : stretch_.open) {
      if (element.node->marks.text == element.node->marks.instance) mark_mixed(*element.node);
    }
  }

  Node* document() { return &stretch_.shape.top(); }
  Node* bind(Node* parent, const DocumentName& name) {
    if (is_schema_hint(name)) return &ignored_;
    Node& node = stretch_.shape.child(*parent, name);
    if (node.values == 0) node.types = TypeEvidence(options_.doubles);
    if (!options_.types) node.types.observe_text();
    return &node;
  }

  void start(Node* node, ByteRange tag) {
    if (depth_++ <= followed_depth_) [[unlikely]] {
      follow_start(*node, tag);
    }
    node->begin_instance();
    ++node->instances;
  }
  void attribute(Node* node, std::string_view value) { count(*node, value); }
  static bool wants_space(const Node* node) { return node->marks.text == node->marks.instance; }

  void text(Node* node, std::string_view part) {
    if (!wants_space(node)) {
      if (trim_xml_space(part).empty()) return;
      node->marks.text = node->marks.instance;
      pending_.clear();
    }
    node->types.is_text() ? void(node->bytes += std::ssize(part)) : void(pending_ += part);
  }

  void end(Node* node, std::int64_t offset) {
    if (wants_space(node)) {
      if (node->marks.child == node->marks.instance) mark_mixed(*node);
      node->types.is_text() ? void(++node->values) : count(*node, pending_);
    }
    leave(offset);
  }
  void end_with_text(Node* node, std::string_view text) {
    count(*node, text);
    leave(0);
  }

 private:
  static void mark_mixed(Node& node) {
    node.mixed = true;
    node.types.observe_text();
    ++node.values;
  }

  void count(Node& node, std::string_view text) const {
    text = trim_xml_space(text);
    if (text.empty()) return;
    ++node.values;
    node.bytes += std::ssize(text);
    if (!node.types.is_text() && !options_.is_null(text)) node.types.observe(text);
  }

  void leave(std::int64_t offset) {
    if (depth_-- <= followed_depth_) [[unlikely]] {
      follow_end(offset);
    }
  }

  [[gnu::noinline]] void follow_start(Node& node, ByteRange tag) {
    if (!stretch_.open.empty()) {
      Stretch::Element& parent = stretch_.open.back();
      const bool has_earlier_child = !parent.sections.empty() || depth_ - 1 <= reopened_;
      if (parent.sections.empty() || parent.sections.back().child != &node)
        parent.sections.push_back({tag.begin, &node});
      if (has_earlier_child && is_place_to_cut(tag.begin, parent)) {
        stretch_.end = tag.begin;
        throw CutFound{};
      }
    }
    if (depth_ <= followed_depth_) stretch_.open.push_back({tag, &node});
  }

  /// A large element is followed by a cut, so that a file of large records can be cut between them.
  bool is_place_to_cut(std::int64_t offset, const Stretch::Element& parent) const {
    return spacing_ > 0 &&
           (!stretch_.closed.empty() || (offset >= earliest_cut_ && offset - parent.opening.begin >= spacing_));
  }

  [[gnu::noinline]] void follow_end(std::int64_t offset) {
    if (depth_ < reopened_) {
      reopened_ = depth_;
      stretch_.open.back().content_end = offset;
      stretch_.closed.push_back(std::move(stretch_.open.back()));
    }
    stretch_.open.pop_back();
  }

  Stretch& stretch_;
  const SurveyOptions& options_;
  int depth_ = 0;
  int followed_depth_ = 0;  ///< Elements this deep or less have their children's places recorded.
  int reopened_ = 0;
  std::int64_t earliest_cut_ = 0;
  std::int64_t spacing_ = 0;
  std::string pending_;
  Node ignored_;
};

/// Ends a window just before a `<`, so that it cannot end inside a tag, a reference or a character.
std::int64_t last_markup_before(const TextInput& input, std::int64_t begin, std::int64_t end) {
  RawBuffer<char> block;
  while (end > begin) {
    const std::int64_t block_begin = std::max(begin, end - (1 << 16));
    input.read(block_begin, end - block_begin, block);
    if (const std::size_t found = view_of(block).rfind('<'); found != std::string_view::npos) {
      return block_begin + static_cast<std::int64_t>(found);
    }
    end = block_begin;
  }
  return begin;
}

}  // namespace

OpenTags Stretch::open_tags() const {
  OpenTags tags;
  for (const Element& element : open) tags.push_back(element.opening);
  return tags;
}

Stretch survey_stretch(const XmlText& text, const OpenTags& open, ByteRange range, const SurveyOptions& options) {
  const bool is_guess = range.end < text.input->size();
  Stretch stretch{.end = range.end};
  Surveyor surveyor(stretch, options);
  XmlParser parser(text, surveyor);
  try {
    surveyor.reopen(parser, open);
    parser.watch_depth();
    parser.parse(range);
    if (!is_guess) parser.end_document();
  } catch (XmlFault& fault) {
    if (!is_guess) fault.raise(*text.input);
    throw WrongCut{};
  }
  if (is_guess && !parser.kept_depth()) throw WrongCut{};
  surveyor.finish();
  return stretch;
}

Stretch survey_to_next_cut(const XmlText& text, const OpenTags& open, std::int64_t begin, const SurveyOptions& options,
                           const Resources& resources) {
  const TextInput& input = *text.input;
  const std::int64_t longest = limits::value_bytes + (2 * resources.morsel_bytes);
  for (std::int64_t length = resources.morsel_bytes * 5 / 4;; length = std::min(4 * length, longest)) {
    const bool reaches_end = begin + length >= input.size();
    Stretch stretch{.end = input.size()};
    Surveyor surveyor(stretch, options);
    XmlParser parser(text, surveyor);
    std::int64_t stuck_at = reaches_end ? input.size() : last_markup_before(input, begin, begin + length);
    try {
      surveyor.reopen(parser, open);
      surveyor.look_for_cut(begin, resources.morsel_bytes);
      parser.parse(ByteRange{begin, stuck_at});
      if (reaches_end) {
        parser.end_document();
        return stretch;
      }
    } catch (const CutFound&) {
      surveyor.finish();
      return stretch;
    } catch (XmlFault& fault) {
      if (reaches_end || !fault.ran_out) fault.raise(input);
      stuck_at = fault.offset;
    }
    if (length == longest) {
      throw Error("value-too-large", "a value here is longer than {} MB, or is never closed", limits::value_bytes >> 20)
          .in_file(input.name(), input.line_at(stuck_at));
    }
  }
}

}  // namespace millrace
