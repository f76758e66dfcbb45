#include "script/scanner.h"

#include <simdutf.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"

#include "types/number_text.h"

namespace millrace::script {
namespace {

constexpr std::size_t none = std::string_view::npos;
constexpr std::string_view digits = "0123456789";

bool is_word_byte(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || is_digit(byte) || byte == '_' ||
         static_cast<unsigned char>(byte) >= 0x80;
}

std::size_t end_of_run(std::string_view text, std::size_t from, std::string_view bytes) {
  return std::min(text.find_first_not_of(bytes, from), text.size());
}

/// Takes a run of `\uXXXX`, which may pair surrogates. Gives nothing if there is none or it is not valid.
std::string take_unicode_escapes(std::string_view& text) {
  std::u16string units;
  std::string_view rest = text;
  for (std::uint16_t unit = 0; rest.size() >= 6 && rest.starts_with("\\u") &&
                               std::from_chars(rest.data() + 2, rest.data() + 6, unit, 16).ptr == rest.data() + 6;
       rest.remove_prefix(6)) {
    units += static_cast<char16_t>(unit);
  }
  std::string utf8(3 * units.size(), '\0');
  utf8.resize(simdutf::convert_utf16_to_utf8(units.data(), units.size(), utf8.data()));
  if (!utf8.empty()) text = rest;
  return utf8;
}

std::string take_escape(std::string_view& text) {
  if (std::string unicode = take_unicode_escapes(text); !unicode.empty()) return unicode;
  const std::size_t found = text.size() < 2 ? none : std::string_view("nrt\\'\"{}").find(text[1]);
  // Any other backslash stays, so that `'\d'` is the regular expression that its author meant.
  text.remove_prefix(found == none ? 1 : 2);
  return {found == none ? '\\' : "\n\r\t\\'\"{}"[found]};
}

}  // namespace

Scanner::Scanner(SourceText source)
    : source_(std::make_shared<const SourceText>(std::move(source))), text_(source_->text) {
  if (!simdutf::validate_utf8(text_.data(), text_.size())) {
    throw Error("syntax", "the text is not UTF-8").in_file(source_->name);
  }
  next_ = skip_trivia(0);
}

std::size_t Scanner::skip_trivia(std::size_t from) const {
  while (true) {
    from = end_of_run(text_, from, " \t\r\n\f");
    const std::string_view rest = text_.substr(from);
    if (rest.starts_with("//")) {
      from = std::min(text_.find('\n', from), text_.size());
    } else if (rest.starts_with("/*")) {
      const std::size_t end = text_.find("*/", from + 2);
      if (end == none) throw Error("syntax", "this comment is never closed").at({source_, from, from + 2});
      from = end + 2;
    } else if (rest.starts_with("\u00A0")) {  // It comes with text pasted from a web page.
      from += 2;
    } else {
      return from;
    }
  }
}

std::size_t Scanner::word_length(std::size_t skip) const {
  const std::string_view text = rest().substr(skip);
  if (text.empty() || is_digit(text.front())) return 0;
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_word_byte));
  return std::min(word.size(), word.find("\u00A0"));
}

std::size_t Scanner::name_length(std::size_t skip) const {
  const std::string_view text = rest().substr(skip);
  if (!text.starts_with('{')) return word_length(skip);
  const std::size_t end = text.find('}');
  if (end == none) throw Error("syntax", "this name is never closed").at(next_span()).hint("end it with `}}`");
  return end + 1;
}

std::size_t Scanner::number_length() const {
  const std::string_view text = rest();
  const auto digit_at = [&](std::size_t index) { return index < text.size() && is_digit(text[index]); };
  std::size_t end = end_of_run(text, 0, digits);
  if (text.substr(end).starts_with('.') && (end > 0 || digit_at(1))) end = end_of_run(text, end + 1, digits);
  if (end == 0) return 0;
  // The binder judges what follows the digits: a suffix, an exponent, or the rest of a hexadecimal number.
  while (end < text.size() && is_word_byte(text[end])) ++end;
  const bool signed_exponent = (text[end - 1] == 'e' || text[end - 1] == 'E') && digit_at(end + 1) &&
                               (text[end] == '-' || text[end] == '+') && text[1] != 'x' && text[1] != 'X';
  if (signed_exponent) {
    for (++end; end < text.size() && is_word_byte(text[end]);) ++end;
  }
  return end;
}

Token Scanner::take_in_string(std::size_t length) {
  Token token{std::string(text_.substr(taken_, next_ - taken_)), std::string(text_.substr(next_, length))};
  next_ = taken_ = next_ + length;
  return token;
}

Token Scanner::take(std::size_t length) {
  Token token = take_in_string(length);
  next_ = skip_trivia(taken_);
  return token;
}

std::pair<Token, std::string> Scanner::take_content(std::string_view ends, const Span& opening) {
  std::string value;
  std::string_view text = rest();
  while (!text.empty() && ends.find(text.front()) == none) {
    if (text.front() == '\\' && ends != "`") {
      value += take_escape(text);
    } else {
      value += text.front();
      text.remove_prefix(1);
    }
  }
  if (text.empty()) throw Error("syntax", "this string is never closed").at(opening);
  return {take_in_string(rest().size() - text.size()), std::move(value)};
}

Span Scanner::next_span() const {
  const std::size_t length = std::max({word_length(), number_length(), std::min<std::size_t>(1, rest().size())});
  return {source_, next_, next_ + length};
}

void Scanner::expected(std::string_view what) const {
  if (rest().empty()) throw Error("syntax", "expected {}, but the text ends", what).at({source_, taken_, taken_});
  throw Error("syntax", "expected {}, found `{}`", what, abbreviated(next_span().text())).at(next_span());
}

}  // namespace millrace::script
