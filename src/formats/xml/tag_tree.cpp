#include "formats/xml/tag_tree.h"

#include "base/diagnostic.h"
#include "base/limits.h"

namespace millrace {

Spelling::Spelling(std::string_view text) : words_{}, text_(text) {
  const std::size_t size = std::min(text.size(), sizeof words_);
  std::memcpy(words_.data(), text.data(), size);
  std::memset(masks_.data(), 0xFF, size);
}

TagTree::TagTree(bool namespaces) : namespaces_(namespaces) {
  unmatched_.next = &unmatched_;
  add(nullptr, "").declarations = {{"xmlns:xml", "http://www.w3.org/XML/1998/namespace"}};
}

Tag& TagTree::add(Tag* parent, std::string_view name) {
  Tag& tag = tags_.emplace_back();
  tag.next = tag.first_child = tag.first_attribute = &unmatched_;
  tag.parent = parent;
  tag.plain = &tag;
  tag.depth = parent == nullptr ? 0 : parent->depth + 1;
  tag.name = name;
  return tag;
}

Tag& TagTree::child(Tag& parent, std::string_view name) {
  if (const auto known = parent.children_by_name.find(name); known != parent.children_by_name.end()) {
    return *known->second;
  }
  if (parent.depth == limits::nesting_depth) {
    throw Error("too-deep", "elements are nested more than {} deep", limits::nesting_depth);
  }
  Tag& tag = add(&parent, name);
  tag.spelling = Spelling(name);
  parent.children.push_back(&tag);
  return *(parent.children_by_name[tag.name] = &tag);
}

Tag& TagTree::attribute(Tag& element, std::string_view name) {
  if (const auto known = element.attributes_by_name.find(name); known != element.attributes_by_name.end()) {
    return *known->second;
  }
  Tag& tag = add(&element, name);
  tag.declares_namespace = namespaces_ && (name == "xmlns" || name.starts_with("xmlns:"));
  return *(element.attributes_by_name[tag.name] = &tag);
}

Tag& TagTree::with_declarations(Tag& element, const Tag::Declarations& declarations) {
  Tag*& variant = element.variants[declarations];
  if (variant == nullptr) {
    variant = &add(element.parent, element.name);
    variant->spelling = element.spelling;
    variant->plain = &element;
    variant->declarations = declarations;
  }
  return *variant;
}

DocumentName TagTree::resolve(const Tag& scope, const std::string& written, bool attribute) const {
  const std::size_t colon = written.find(':');
  const bool prefixed = colon != std::string::npos && colon > 0 && colon + 1 < written.size();
  if (namespaces_ && (prefixed || !attribute)) {
    const std::string prefix = prefixed ? written.substr(0, colon) : "";
    const std::string declaring = prefixed ? "xmlns:" + prefix : "xmlns";
    for (const Tag* tag = &scope; tag != nullptr; tag = tag->parent) {
      for (const auto& [name, uri] : tag->declarations) {
        if (name == declaring) return {uri, prefixed ? written.substr(colon + 1) : written, prefix, attribute};
      }
    }
  }
  // A prefix that nothing declares stays part of the name, as in libxml2.
  return {.local = written, .attribute = attribute};
}

}  // namespace millrace
