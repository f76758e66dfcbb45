#include "formats/xml/xml_scanner.h"

#include <libxml/HTMLparser.h>
#include <simdutf.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace millrace {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t most_tags_to_try = 12;

bool starts_name(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_' || byte == ':' ||
         static_cast<unsigned char>(byte) >= 0x80;
}

bool continues_name(char byte) {
  return starts_name(byte) || (byte >= '0' && byte <= '9') || byte == '-' || byte == '.';
}

bool is_xml_character(char32_t code) {
  return code == '\t' || code == '\n' || code == '\r' || (code >= ' ' && code < 0xD800) ||
         (code >= 0xE000 && code <= 0xFFFD) || (code >= 0x10000 && code <= 0x10FFFF);
}

char32_t predefined_entity(std::string_view name) {
  if (name == "amp") return '&';
  if (name == "lt") return '<';
  if (name == "gt") return '>';
  if (name == "quot") return '"';
  return name == "apos" ? '\'' : 0;
}

/// Empty if HTML has no such entity.
std::string html_entity(std::string_view reference) {
  const std::string page = fmt::format("<p>{}", reference);
  const std::unique_ptr<xmlDoc, decltype(&xmlFreeDoc)> document(
      htmlReadMemory(page.data(), static_cast<int>(page.size()), nullptr, "UTF-8", HTML_PARSE_NOERROR), xmlFreeDoc);
  const std::unique_ptr<xmlChar, xmlFreeFunc> content(xmlNodeGetContent(xmlDocGetRootElement(document.get())), xmlFree);
  const std::string text = content ? reinterpret_cast<const char*>(content.get()) : "";
  return text.size() > 1 && text.ends_with(';') ? "" : text;
}

template <class... Arguments>
Error malformed(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  return Error("bad-xml", message, std::forward<Arguments>(arguments)...)
      .hint("mend the file, or leave it out with --skip-bad-files");
}

}  // namespace

void XmlFault::raise(const TextInput& input) { throw error.in_file(input.name(), input.line_at(offset)); }

XmlScanner::XmlScanner(const XmlText& text)
    : tags_(text.namespaces), open_(&tags_.document()), expected_(&open_->first_child), text_(text) {}

void XmlScanner::load(ByteRange range) {
  text_.input->read(range.begin, range.size(), bytes_);
  offset_ = range.begin;
  text_.input->check_utf8(view_of(bytes_), offset_);
  index();
}

void XmlScanner::load(std::string_view text) {
  offset_ += bytes_.size();
  bytes_.clear();
  bytes_.append(text.data(), std::ssize(text));
  std::fill_n(bytes_.end(), buffer_padding, '\0');
  index();
}

void XmlScanner::index() {
  current_tag_ = bytes_.data();
  if (const char* control = index_.build(view_of(bytes_))) {
    Error error = malformed("XML does not allow the control character U+{:04X}", *control);
    if (*control == 0) error.hint("if the file is UTF-16 with no byte-order mark, pass --encoding UTF-16LE");
    fail(control, error);
  }
}

void XmlScanner::fail(const char* at, const Error& error, bool ran_out) const {
  throw XmlFault{error, offset_of(at), ran_out};
}

void XmlScanner::fail_as_repeated(const Attribute& attribute) const {
  fail(attribute.begin, malformed("the attribute `{}` is given twice", attribute.tag->name));
}

void XmlScanner::fail_outside_root(const char* at) const {
  const std::string_view line = rest(at).substr(0, rest(at).find_first_of("\r\n"));
  fail(at, malformed("`{}` stands {} the root element", abbreviated(line), seen_root_ ? "after" : "before"));
}

void XmlScanner::begin_root(const char* at) {
  if (seen_root_) fail(at, malformed("a second root element begins").hint("put one element around them all"));
  seen_root_ = true;
}

void XmlScanner::end_document() {
  if (depth() > 0) fail(bytes_.end(), malformed("the file ends inside `<{}>`", open_->name).note("was it cut short?"));
  if (!seen_root_) fail(bytes_.end(), malformed("the file has no XML element"));
}

std::string_view XmlScanner::read_name(const char* at) const {
  const char* end = at;
  while (continues_name(*end)) ++end;
  if (*end == 0) fail(at, malformed("the file ends inside a tag").note("was it cut short?"));
  if (!starts_name(*at)) {
    fail(at, malformed("a name was expected at `{}`", abbreviated(rest(at).substr(0, rest(at).find_first_of("\r\n"))))
                 .hint("in text, write `<` as `&lt;`"));
  }
  return {at, end};
}

const char* XmlScanner::skip_past(const char* at, std::size_t opener_size, std::string_view closer,
                                  std::string_view what) const {
  const std::string_view text = rest(at + opener_size);
  const void* found = memmem(text.data(), text.size(), closer.data(), closer.size());
  if (found == nullptr) fail(at, malformed("{} is never closed", what), true);
  return static_cast<const char*>(found) + closer.size();
}

const char* XmlScanner::skip_comment_or_instruction(const char* at) {
  if (at[1] == '?') return skip_past(at, 2, "?>", "a processing instruction");
  if (rest(at).starts_with("<!--")) return skip_past(at, 4, "-->", "a comment");
  if (!rest(at).starts_with("<!DOCTYPE") || seen_root_) fail(at, malformed("`<!` begins no comment or CDATA section"));
  const std::size_t end = doctype_head_end(rest(at));
  if (end == npos) fail(at, malformed("the DOCTYPE is never closed"), true);
  return at + end + 1;
}

const char* XmlScanner::read_cdata(const char* at, std::string_view& text) {
  constexpr std::string_view opener = "<![CDATA[";
  if (!rest(at).starts_with(opener)) fail(at, malformed("`<![` begins no CDATA section"));
  if (depth() == 0) fail_outside_root(at);
  const char* end = skip_past(at, opener.size(), "]]>", "a CDATA section");
  text = {at + opener.size(), end - 3};
  if (text.find('\r') == npos) return end;
  decoded_.clear();
  for (const char& byte : text) {
    if (byte != '\r' || (&byte)[1] != '\n') decoded_.push_back(byte == '\r' ? '\n' : byte);
  }
  text = view_of(decoded_);
  return end;
}

const char* XmlScanner::read_text_stop(const char* at, std::string_view& text) {
  decoded_.clear();
  if (*at == '&') {
    at = read_reference(at);
  } else if (*at == '\r') {
    decoded_.push_back('\n');
    at += at[1] == '\n' ? 2 : 1;
  } else {
    if (rest(at).starts_with("]]>")) fail(at, malformed("`]]>` ends no CDATA section").hint("write it as `]]&gt;`"));
    decoded_.push_back(*at++);
  }
  text = view_of(decoded_);
  return at;
}

const char* XmlScanner::read_reference(const char* at) {
  const char* end = at + (at[1] == '#' ? 2 : 1);
  while (continues_name(*end)) ++end;
  const std::string_view name(at + 1, end);
  if (*end != ';' || name.empty()) fail(at, malformed("`&` begins no entity").hint("write `&` as `&amp;`"));
  std::uint32_t code = predefined_entity(name);
  if (name[0] == '#') {
    const bool hexadecimal = name.starts_with("#x");
    const auto parsed = std::from_chars(name.data() + (hexadecimal ? 2 : 1), end, code, hexadecimal ? 16 : 10);
    if (parsed.ptr != end || !is_xml_character(code)) {
      fail(at, malformed("`&{};` is not a character that XML allows", abbreviated(name)));
    }
  } else if (code == 0 && text_.has_outside_dtd) {
    const auto [entity, is_new] = html_entities_.try_emplace(std::string(name));
    if (is_new) entity->second = html_entity({at, end + 1});
    decoded_.append(entity->second.data(), std::ssize(entity->second));
    if (!entity->second.empty()) return end + 1;
  }
  if (code == 0) {
    fail(at, malformed("the entity `&{};` is not declared in the file", abbreviated(name))
                 .hint("declare it in the DOCTYPE, or write the character itself; an outside DTD is not read"));
  }
  const char32_t character = code;
  decoded_.advance(
      static_cast<std::int64_t>(simdutf::convert_valid_utf32_to_utf8(&character, 1, decoded_.make_room(4))));
  return end + 1;
}

const char* XmlScanner::finish_end_tag(const char* at) {
  const std::string_view name = read_name(at + 2);
  if (depth() == 0) fail(at, malformed("`</{}>` closes nothing", name));
  if (name != open_->name) fail(at, malformed("`</{}>` stands where `</{}>` was expected", name, open_->name));
  const char* end = index_.in_space.next(name.data() + name.size());
  if (*end != '>') fail(end, malformed("`</{}` lacks its `>`", name));
  return end + 1;
}

const char* XmlScanner::finish_value(const char* at, char quote, bool& plain) {
  for (; *at != quote; at = index_.in_value.next(at + 1)) {
    if (*at == 0) fail(current_tag_, malformed("the file ends inside an attribute's value"));
    if (*at == '<') fail(at, malformed("an attribute's value holds `<`").hint("close its quote, or write `&lt;`"));
    plain = plain && (*at == '"' || *at == '\'');
  }
  return at;
}

Tag& XmlScanner::find_element(const char* name, const Tag& expected) {
  const auto matches = [&](const Tag* tag) {
    return tag->spelling.starts(name) && ends_name(name[tag->spelling.size()]);
  };
  if (matches(expected.next)) return *expected.next;
  if (open_->children.size() <= most_tags_to_try) {
    if (const auto found = std::ranges::find_if(open_->children, matches); found != open_->children.end()) {
      return **found;
    }
  }
  return tags_.child(*open_, read_name(name));
}

Tag& XmlScanner::find_attribute(Tag& element, const char*& at, const Tag& expected) {
  if (expected.next->spelling.starts(at)) {
    at += expected.next->spelling.size();
    return *expected.next;
  }
  const char* const before = at;
  const std::string_view name = read_name(index_.in_space.next(at));
  if (name.data() == before) fail(at, malformed("a space is missing before the attribute `{}`", abbreviated(name)));
  at = index_.in_space.next(name.data() + name.size());
  if (*at != '=') fail(at, malformed("the attribute `{}` has no value", abbreviated(name)));
  at = index_.in_space.next(at + 1);
  if (*at != '"' && *at != '\'') fail(at, malformed("the value of `{}` has no quotes", abbreviated(name)));
  ++at;
  Tag& attribute = tags_.attribute(element, name);
  if (const std::string_view written(before, at); attribute.spelling.text() != written) {
    attribute.spelling = Spelling(written);
  }
  return attribute;
}

Tag& XmlScanner::apply_declarations(Tag& element, std::span<Attribute>& attributes) {
  std::size_t count = 0;
  std::size_t kept = 0;
  for (const Attribute& attribute : attributes) {
    if (!attribute.tag->declares_namespace) {
      attributes[kept++] = attribute;
      continue;
    }
    if (count == declarations_.size()) declarations_.emplace_back();
    declarations_[count].first = attribute.tag->name;
    declarations_[count++].second = decode_value(attribute);
  }
  declarations_.resize(count);
  attributes = attributes.first(kept);
  Tag& variant = tags_.with_declarations(element, declarations_);
  for (Attribute& attribute : attributes) attribute.tag = &tags_.attribute(variant, attribute.tag->name);
  return variant;
}

std::string_view XmlScanner::decode_value(const Attribute& attribute) {
  decoded_.clear();
  for (const char* at = attribute.begin;;) {
    const char* stop = index_.in_value.next(at);
    decoded_.append(at, stop - at);
    if (stop == attribute.end) return view_of(decoded_);
    if (*stop == '&') {
      at = read_reference(stop);
    } else {
      if (stop[0] != '\r' || stop[1] != '\n') decoded_.push_back(is_xml_space(*stop) ? ' ' : *stop);
      at = stop + 1;
    }
  }
}

}  // namespace millrace
