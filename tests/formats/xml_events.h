#pragma once

#include <libxml/parser.h>
#include <libxml/tree.h>

#include <deque>

#include "formats/xml/xml_parser.h"

/// What our parser and libxml2 make of a document, in one form.
namespace millrace::format_tests {

/// Writes down every event, in the same form as `describe` does for libxml2's tree.
struct Recorder {
  using Node = std::string;

  Node* document() { return &names.emplace_back(); }
  Node* bind(Node* /*parent*/, const DocumentName& name) {
    return &names.emplace_back("{" + name.uri + "}" + name.local);
  }
  void start(Node* node, ByteRange /*tag*/) { events += "(" + *node; }
  void attribute(Node* node, std::string_view value) { events += fmt::format("[{}={}]", *node, value); }
  static bool wants_space(Node* node) { return !node->empty(); }
  void text(Node* /*node*/, std::string_view part) { events += part; }
  void end(Node* /*node*/, std::int64_t /*offset*/) { events += ")"; }
  void end_with_text(Node* /*node*/, std::string_view part) { (events += part) += ")"; }

  std::deque<Node> names;
  std::string events;
};

inline std::optional<std::string> our_events(const InputFile& file) {
  try {
    const XmlText text = open_xml_text(file, {}, {});
    Recorder recorder;
    XmlParser parser(text, recorder);
    parser.parse(ByteRange{0, text.input->size()});
    parser.end_document();
    return recorder.events;
  } catch (const XmlFault&) {
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

inline std::string to_text(const xmlChar* text) { return text == nullptr ? "" : reinterpret_cast<const char*>(text); }

template <class Named>
std::string name_of(const Named& node) {
  return "{" + (node.ns == nullptr ? "" : to_text(node.ns->href)) + "}" + to_text(node.name);
}

inline std::string describe(const xmlNode& node) {
  if (node.type == XML_TEXT_NODE || node.type == XML_CDATA_SECTION_NODE) return to_text(node.content);
  if (node.type != XML_ELEMENT_NODE) return "";
  std::string events = "(" + name_of(node);
  for (const xmlAttr* attribute = node.properties; attribute != nullptr; attribute = attribute->next) {
    events += fmt::format("[{}={}]", name_of(*attribute),
                          attribute->children == nullptr ? "" : to_text(attribute->children->content));
  }
  for (const xmlNode* child = node.children; child != nullptr; child = child->next) events += describe(*child);
  return events + ")";
}

inline std::optional<std::string> libxml2_events(const std::string& document) {
  constexpr int options =
      XML_PARSE_NOENT | XML_PARSE_DTDATTR | XML_PARSE_NO_XXE | XML_PARSE_NOERROR | XML_PARSE_NOWARNING;
  const std::unique_ptr<xmlDoc, decltype(&xmlFreeDoc)> tree(
      xmlReadMemory(document.data(), static_cast<int>(document.size()), nullptr, nullptr, options), xmlFreeDoc);
  return tree ? std::optional(describe(*xmlDocGetRootElement(tree.get()))) : std::nullopt;
}

}  // namespace millrace::format_tests
