#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "formats/layout.h"

namespace millrace {

/// Bytes that are expected next, compared a word at a time.
class Spelling {
 public:
  /// With no text, it matches nothing.
  Spelling() = default;
  explicit Spelling(std::string_view text);

  const std::string& text() const { return text_; }
  std::size_t size() const { return text_.size(); }

  /// 32 bytes can be read at `bytes`, and a zero ends them.
  bool starts(const char* bytes) const {
    if ((differs(bytes, 0) | differs(bytes, 1)) != 0) return false;
    if (size() <= 16) [[likely]] {
      return true;
    }
    return (differs(bytes, 2) | differs(bytes, 3)) == 0 &&
           (size() <= 32 || std::strncmp(bytes, text_.c_str(), size()) == 0);
  }

 private:
  std::uint64_t differs(const char* bytes, std::size_t word) const {
    std::uint64_t value = 0;
    std::memcpy(&value, bytes + (word * sizeof value), sizeof value);
    return (value & masks_[word]) ^ words_[word];
  }

  std::array<std::uint64_t, 4> words_{1};
  std::array<std::uint64_t, 4> masks_{};
  std::string text_;
};

/// An element or attribute name at one path, as written. It remembers what came next last time, so that most names
/// cost one comparison, and namespaces are resolved once for each path.
struct Tag {
  Spelling spelling;  ///< An element's name; for an attribute, all from the space before it to its quote.
  Tag* next = nullptr;
  Tag* first_child = nullptr;
  Tag* first_attribute = nullptr;
  void* binding = nullptr;  ///< What the parser's handler made of the name.
  Tag* parent = nullptr;
  Tag* plain = nullptr;  ///< This element without its namespace declarations; often itself.
  std::int64_t last_element = -1;
  bool declares_namespace = false;
  int depth = 0;

  std::string name;
  std::vector<Tag*> children;
  std::unordered_map<std::string_view, Tag*> children_by_name;
  std::unordered_map<std::string_view, Tag*> attributes_by_name;
  /// Pairs of a declaring attribute's name and a URI.
  using Declarations = std::vector<std::pair<std::string, std::string>>;
  Declarations declarations;
  std::map<Declarations, Tag*> variants;
};

class TagTree {
 public:
  explicit TagTree(bool namespaces);

  Tag& document() { return tags_.front(); }
  /// These add the tag if it is new.
  Tag& child(Tag& parent, std::string_view name);
  Tag& attribute(Tag& element, std::string_view name);
  Tag& with_declarations(Tag& element, const Tag::Declarations& declarations);

  DocumentName element_name(const Tag& element) const { return resolve(element, element.name, false); }
  DocumentName attribute_name(const Tag& attribute) const { return resolve(*attribute.parent, attribute.name, true); }

 private:
  Tag& add(Tag* parent, std::string_view name);
  DocumentName resolve(const Tag& scope, const std::string& written, bool attribute) const;

  bool namespaces_;
  Tag unmatched_;
  std::deque<Tag> tags_;
};

}  // namespace millrace
