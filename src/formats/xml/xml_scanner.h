#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "formats/documents/outline.h"
#include "formats/xml/markup_index.h"
#include "formats/xml/tag_tree.h"
#include "formats/xml/xml_text.h"

namespace millrace {

/// An error whose line is not counted yet, since it may come of a wrong cut and be dropped.
struct XmlFault {
  Error error;
  std::int64_t offset;
  bool ran_out = false;  ///< The text ended inside a comment, CDATA or the like.

  [[noreturn]] void raise(const TextInput& input);
};

/// The part of `XmlParser` that does not depend on its handler: rare syntax, and every complaint.
class XmlScanner {
 public:
  explicit XmlScanner(const XmlText& text);

  int depth() const { return open_->depth; }
  /// Whether, since `watch_depth`, the parser has stayed inside the element that was open, and is right inside it now.
  void watch_depth() { lowest_depth_ = watched_depth_ = depth(); }
  bool kept_depth() const { return lowest_depth_ == watched_depth_ && depth() == watched_depth_; }

  /// Fails unless the root element has been opened and closed.
  void end_document();

 protected:
  struct Attribute {
    Tag* tag;
    const char* begin;
    const char* end;
    bool plain;  ///< It has no reference, tab or line break.
  };

  static bool ends_name(char byte) { return byte == '>' || byte == '/' || static_cast<unsigned char>(byte) <= ' '; }

  /// Reads and indexes a range, or takes `text` as if it stood at the end of the last one.
  void load(ByteRange range);
  void load(std::string_view text);
  std::int64_t offset_of(const char* at) const { return offset_ + (at - bytes_.data()); }

  /// These take a position at or in their construct, and return the one after it.
  const char* skip_comment_or_instruction(const char* at);
  const char* read_cdata(const char* at, std::string_view& text);
  const char* read_text_stop(const char* at, std::string_view& text);
  const char* finish_end_tag(const char* at);
  const char* finish_value(const char* at, char quote, bool& plain);

  /// For a name that was not the one expected.
  Tag& find_element(const char* name, const Tag& expected);
  Tag& find_attribute(Tag& element, const char*& at, const Tag& expected);

  /// The variant of `element` for the declarations among `attributes`, which are replaced by the variant's own.
  Tag& apply_declarations(Tag& element, std::span<Attribute>& attributes);
  std::string_view decode_value(const Attribute& attribute);

  void begin_root(const char* at);
  [[noreturn]] void fail(const char* at, const Error& error, bool ran_out = false) const;
  [[noreturn]] void fail_as_repeated(const Attribute& attribute) const;
  [[noreturn]] void fail_outside_root(const char* at) const;

  RawBuffer<char> bytes_;
  MarkupIndex index_;
  TagTree tags_;
  Tag* open_;
  Tag** expected_;  ///< Where the guess at the next element is kept.
  RawBuffer<Attribute> attributes_;
  std::int64_t elements_with_attributes_ = 0;
  int lowest_depth_ = 0;
  const char* current_tag_ = nullptr;

 private:
  void index();
  std::string_view rest(const char* at) const { return {at, bytes_.data() + bytes_.size()}; }
  std::string_view read_name(const char* at) const;
  const char* skip_past(const char* at, std::size_t opener_size, std::string_view closer, std::string_view what) const;
  const char* read_reference(const char* at);

  const XmlText& text_;
  std::int64_t offset_ = 0;
  int watched_depth_ = 0;
  bool seen_root_ = false;
  RawBuffer<char> decoded_;
  Tag::Declarations declarations_;
  std::map<std::string, std::string> html_entities_;
};

}  // namespace millrace
