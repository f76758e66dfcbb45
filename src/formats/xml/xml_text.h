#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/json.h"
#include "formats/input_file.h"
#include "formats/text_input.h"
#include "formats/xml/doctype.h"

namespace millrace {

struct XmlOptions {
  std::string encoding;  ///< Overrides what a file declares.
  bool namespaces = true;
  XmlValidation validation = XmlValidation::none;
  std::string root_folder;  ///< A DTD or XSD must lie inside it.
};

void to_json(Json& json, const XmlOptions& options);
void from_json(const Json& json, XmlOptions& options);

/// An XML file, validated if that was asked for, as UTF-8 with no DTD left to apply.
struct XmlText {
  std::shared_ptr<const TextInput> input;
  bool namespaces = true;
  /// It names a DTD that is not read, so entities such as `&nbsp;` have their HTML meaning.
  bool has_outside_dtd = false;
};

XmlText open_xml_text(const InputFile& file, const XmlOptions& options, const Resources& resources);

constexpr std::string_view xml_space = " \t\n\r";

/// XML has no control characters but its white space.
inline bool is_xml_space(char byte) { return static_cast<unsigned char>(byte) <= ' '; }

inline std::string_view trim_xml_space(std::string_view text) {
  while (!text.empty() && is_xml_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_xml_space(text.back())) text.remove_suffix(1);
  return text;
}

/// Where the `>` or `[` that ends the head of a DOCTYPE declaration is, or `npos`.
std::size_t doctype_head_end(std::string_view declaration);

}  // namespace millrace
