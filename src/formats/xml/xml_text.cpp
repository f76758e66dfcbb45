#include "formats/xml/xml_text.h"

#include "base/limits.h"

namespace millrace {
namespace {

constexpr std::size_t npos = std::string_view::npos;

std::string declared_encoding(std::string_view head) {
  if (head.starts_with(std::string_view("<\0?\0", 4))) return "UTF-16LE";
  if (head.starts_with(std::string_view("\0<\0?", 4))) return "UTF-16BE";
  head.remove_prefix(std::min(head.find_first_not_of(xml_space), head.size()));
  if (!head.starts_with("<?xml")) return "";
  head = head.substr(0, head.find("?>"));
  const std::size_t quote = head.find_first_of("\"'", head.find("encoding"));
  if (quote == npos) return "";
  const std::string_view name = head.substr(quote + 1, head.find(head[quote], quote + 1) - quote - 1);
  // The declaration was just read as single bytes, so the file is not what programs that write from UTF-16 strings say.
  return name.starts_with("UTF-16") || name.starts_with("utf-16") ? "" : std::string(name);
}

enum class Doctype : std::uint8_t { none, outside, with_subset, unknown };

Doctype find_doctype(std::string_view prolog) {
  while (true) {
    prolog.remove_prefix(std::min(prolog.find_first_not_of(xml_space), prolog.size()));
    if (prolog.starts_with("<!DOCTYPE")) {
      const std::size_t end = doctype_head_end(prolog);
      if (end == npos) return Doctype::unknown;
      return prolog[end] == '[' ? Doctype::with_subset : Doctype::outside;
    }
    if (!prolog.starts_with("<?") && !prolog.starts_with("<!--")) {
      return std::string_view("<!DOCTYPE").starts_with(prolog) || prolog == "<!-" ? Doctype::unknown : Doctype::none;
    }
    const std::string_view closer = prolog[1] == '?' ? "?>" : "-->";
    const std::size_t end = prolog.find(closer, 2);
    if (end == npos) return Doctype::unknown;
    prolog.remove_prefix(end + closer.size());
  }
}

Doctype find_doctype(const TextInput& text) {
  RawBuffer<char> head;
  for (std::int64_t length = 512;; length *= 8) {
    text.read(0, length, head);
    const Doctype doctype = find_doctype(view_of(head));
    if (doctype != Doctype::unknown || length >= std::min(text.size(), limits::value_bytes / 8)) return doctype;
  }
}

}  // namespace

std::size_t doctype_head_end(std::string_view declaration) {
  std::size_t at = 0;
  while ((at = declaration.find_first_of("\"'[>", at)) != npos && declaration[at] != '[' && declaration[at] != '>') {
    at = declaration.find(declaration[at], at + 1);
    if (at++ == npos) return npos;
  }
  return at;
}

XmlText open_xml_text(const InputFile& file, const XmlOptions& options, const Resources& resources) {
  auto input = open_text(file, options.encoding, resources, declared_encoding);
  if (options.validation != XmlValidation::none) {
    input = validate_xml(input, file, options.validation, options.root_folder, resources);
  }
  const Doctype doctype = find_doctype(*input);
  if (doctype == Doctype::with_subset) input = expand_doctype(input, resources);
  return {std::move(input), options.namespaces, doctype == Doctype::outside};
}

void to_json(Json& json, const XmlOptions& options) {
  json = {{"encoding", options.encoding},
          {"namespaces", options.namespaces},
          {"validation", options.validation},
          {"root_folder", options.root_folder}};
}

void from_json(const Json& json, XmlOptions& options) {
  options = {json.at("encoding"), json.at("namespaces"), json.at("validation"), json.at("root_folder")};
}

}  // namespace millrace
