#pragma once

#include "formats/xml/xml_scanner.h"

namespace millrace {

/// Parses a document given in parts, each of which ends between two tags. It throws `XmlFault`.
///
/// The handler turns each distinct path into a `Handler::Node` once, and then hears of every instance:
///   Node* document()
///   Node* bind(Node* parent, const DocumentName&)   for elements and attributes
///   void start(Node*, ByteRange tag)
///   void attribute(Node*, std::string_view value)
///   void text(Node*, std::string_view part)         white space alone comes only if `wants_space(Node*)`
///   void end(Node*, std::int64_t offset)
///   void end_with_text(Node*, std::string_view)     instead of the last two, for an element with plain text alone
/// 32 bytes can be read from the start of any text.
template <class Handler>
class XmlParser : public XmlScanner {
 public:
  XmlParser(const XmlText& text, Handler& handler) : XmlScanner(text), handler_(handler) {
    open_->binding = handler.document();
  }

  template <class Part>
  void parse(const Part& part) {
    load(part);
    try {
      parse_loaded();
    } catch (const Error& error) {
      fail(current_tag_, error);
    }
  }

 private:
  using Node = Handler::Node;

  static Node* node(const Tag* tag) { return static_cast<Node*>(tag->binding); }

  void parse_loaded() {
    const char* at = bytes_.data();
    while (true) {
      if (*at != '<') {
        const char* after_space = index_.in_space.next(at);
        const bool only_space = *after_space == '<' && !handler_.wants_space(node(open_));
        at = only_space ? after_space : read_text(at, after_space);
        if (*at == 0) return;
      }
      current_tag_ = at;
      if (at[1] == '/') {
        at = read_end_tag(at);
      } else if (at[1] != '!' && at[1] != '?') [[likely]] {
        at = read_element(at);
      } else {
        at = read_other_markup(at);
      }
    }
  }

  [[gnu::noinline]] const char* read_text(const char* at, const char* after_space) {
    if (depth() == 0) {
      if (*after_space != '<' && *after_space != 0) fail_outside_root(after_space);
      return after_space;
    }
    while (true) {
      const char* stop = index_.in_text.next(at);
      if (stop != at) handler_.text(node(open_), {at, stop});
      if (*stop == '<' || *stop == 0) return stop;
      std::string_view decoded;
      at = read_text_stop(stop, decoded);
      handler_.text(node(open_), decoded);
    }
  }

  [[gnu::noinline]] const char* read_other_markup(const char* at) {
    if (at[1] != '!' || at[2] != '[') return skip_comment_or_instruction(at);
    std::string_view text;
    at = read_cdata(at, text);
    handler_.text(node(open_), text);
    return at;
  }

  /// The position after the end tag of `element` at `at`, if it is written in the usual way.
  static const char* past_end_tag(const Tag& element, const char* at) {
    const std::size_t size = element.spelling.size();
    return element.spelling.starts(at + 2) && at[size + 2] == '>' ? at + size + 3 : nullptr;
  }

  const char* read_end_tag(const char* at) {
    const char* end = past_end_tag(*open_, at);
    if (end == nullptr) [[unlikely]] {
      end = finish_end_tag(at);
    }
    handler_.end(node(open_), offset_of(at));
    expected_ = &open_->plain->next;
    open_ = open_->parent;
    lowest_depth_ = std::min(lowest_depth_, open_->depth);
    return end;
  }

  [[gnu::always_inline]] const char* read_element(const char* const tag) {
    Tag* element = *expected_;
    const char* at = tag + 1;
    if (!element->spelling.starts(at) || !ends_name(at[element->spelling.size()])) [[unlikely]] {
      element = *expected_ = &find_element(at, *element);
    }
    if (element->depth == 1) [[unlikely]] {
      begin_root(tag);
    }
    expected_ = &element->next;
    at += element->spelling.size();
    if (*at == '>') {
      start(*element, tag, ++at);
    } else {
      at = read_attributes(element, at);
      if (at[-2] == '/') {
        handler_.end_with_text(node(element), {at, at});
        return at;
      }
    }
    if (element->children.empty()) {
      const char* stop = index_.in_text.next(at);
      if (const char* end = stop[0] == '<' && stop[1] == '/' ? past_end_tag(*element, stop) : nullptr) [[likely]] {
        handler_.end_with_text(node(element), {at, stop});
        return end;
      }
    }
    open_ = element;
    expected_ = &element->first_child;
    return at;
  }

  [[gnu::always_inline]] void start(Tag& element, const char* tag, const char* tag_end) {
    if (element.binding == nullptr) [[unlikely]] {
      bind(element, false);
    }
    handler_.start(node(&element), {offset_of(tag), offset_of(tag_end)});
  }

  [[gnu::noinline]] void bind(Tag& tag, bool attribute) {
    tag.binding = handler_.bind(node(tag.parent), attribute ? tags_.attribute_name(tag) : tags_.element_name(tag));
  }

  /// A declaration anywhere in the tag can change what each name in it means, so the handler hears only at the end.
  const char* read_attributes(Tag*& element, const char* at) {
    const std::int64_t serial = ++elements_with_attributes_;
    bool declares = false;
    attributes_.clear();
    for (Tag** expected = &element->first_attribute;;) {
      Tag* tag = *expected;
      if (tag->spelling.starts(at)) [[likely]] {
        at += tag->spelling.size();
      } else {
        const char* end = *at == '>' || *at == '/' ? at : index_.in_space.next(at);
        if (*end == '>' || (*end == '/' && end[1] == '>')) {
          at = end + (*end == '>' ? 1 : 2);
          break;
        }
        tag = *expected = &find_attribute(*element, at, *tag);
      }
      Attribute attribute{tag, at, index_.in_value.next(at), true};
      if (*attribute.end != at[-1]) [[unlikely]] {
        attribute.end = finish_value(attribute.end, at[-1], attribute.plain);
      }
      if (std::exchange(tag->last_element, serial) == serial) [[unlikely]] {
        fail_as_repeated(attribute);
      }
      declares |= tag->declares_namespace;
      attributes_.push_back(attribute);
      at = attribute.end + 1;
      expected = &tag->next;
    }
    std::span<Attribute> attributes(attributes_.data(), attributes_.end());
    if (declares) [[unlikely]] {
      element = &apply_declarations(*element, attributes);
    }
    start(*element, current_tag_, at);
    for (const Attribute& attribute : attributes) {
      if (attribute.tag->binding == nullptr) [[unlikely]] {
        bind(*attribute.tag, true);
      }
      handler_.attribute(node(attribute.tag),
                         attribute.plain ? std::string_view(attribute.begin, attribute.end) : decode_value(attribute));
    }
    return at;
  }

  Handler& handler_;
};

}  // namespace millrace
