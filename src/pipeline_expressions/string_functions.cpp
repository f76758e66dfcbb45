#include <fmt/ranges.h>
#include <unicode/uchar.h>

#include "base/text.h"
#include "pipeline_expressions/function.h"
#include "pipeline_expressions/guid.h"
#include "pipeline_expressions/utf16.h"
#include "pipeline_expressions/value.h"

namespace millrace::pipeline_expressions {
namespace {

/// One character for one, as in .NET: `ß` has no upper case, and positions stay as they were.
icu::UnicodeString recased(const std::string& text, UChar32 (*recase)(UChar32)) {
  const icu::UnicodeString original = to_utf16(text);
  icu::UnicodeString result;
  for (std::int32_t at = 0; at < original.length(); at = original.moveIndex32(at, 1)) {
    result.append(recase(original.char32At(at)));
  }
  return result;
}

std::u16string caseless(Arguments& call, std::size_t index) {
  return std::u16string(std::u16string_view(recased(call.text(index), u_toupper)));
}

Json position(std::size_t found) { return found == std::u16string::npos ? -1 : static_cast<std::int64_t>(found); }

/// As in .NET Framework, the empty part is found at the last character.
Json last_index_of(Arguments& call) {
  const std::u16string text = caseless(call, 0);
  return position(text.rfind(caseless(call, 1), std::max<std::size_t>(text.size(), 1) - 1));
}

Json concat(Arguments& call) {
  std::string text;
  for (std::size_t index = 0; index < call.size(); ++index) {
    text += to_text(call.value(index));
    check_text_size(text.size());
  }
  return text;
}

std::vector<std::string_view> parts_between(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); !separator.empty() && end != std::string_view::npos;
       end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  parts.push_back(text);
  return parts;
}

Json replace(Arguments& call) {
  if (call.text(1).empty()) throw call.wrong(1, "some text to replace");
  const std::vector<std::string_view> parts = parts_between(call.text(0), call.text(1));
  check_text_size((parts.size() - 1) * call.text(2).size());
  return fmt::to_string(fmt::join(parts, call.text(2)));
}

Json substring(Arguments& call) {
  const icu::UnicodeString text = to_utf16(call.text(0));
  const std::int64_t start = call.integer(1);
  if (start < 0 || start > text.length()) throw call.wrong(1, fmt::format("a start from 0 to {}", text.length()));
  const std::int64_t rest = text.length() - start;
  const std::int64_t length = call.size() > 2 ? call.integer(2) : rest;
  if (length < 0 || length > rest) throw call.wrong(2, fmt::format("a length from 0 to {}", rest));
  return to_utf8(text.tempSubString(static_cast<std::int32_t>(start), static_cast<std::int32_t>(length)));
}

Json trim(Arguments& call) {
  const icu::UnicodeString text = to_utf16(call.text(0));
  std::int32_t begin = 0;
  std::int32_t end = text.length();
  while (begin < end && u_isUWhiteSpace(text[begin]) != 0) ++begin;
  while (begin < end && u_isUWhiteSpace(text[end - 1]) != 0) --end;
  return to_utf8(text.tempSubStringBetween(begin, end));
}

Json guid(Arguments& call) {
  const std::string format = ascii_lower(call.text_or(0, "d"));
  std::string digits = random_guid();
  if (format == "d") return digits;
  if (format == "b") return "{" + digits + "}";
  if (format == "p") return "(" + digits + ")";
  std::erase(digits, '-');
  if (format == "n") return digits;
  if (format != "x") throw call.wrong(0, "N, D, B, P or X");
  std::vector<std::string> bytes;
  for (std::size_t at = 16; at < digits.size(); at += 2) bytes.push_back(digits.substr(at, 2));
  return fmt::format("{{0x{},0x{},0x{},{{0x{}}}}}", digits.substr(0, 8), digits.substr(8, 4), digits.substr(12, 4),
                     fmt::join(bytes, ",0x"));
}

}  // namespace

std::vector<Function> string_functions() {
  return {
      {"concat(text, ...)", concat},
      {"endsWith(text, suffix)",
       [](Arguments& call) -> Json { return caseless(call, 0).ends_with(caseless(call, 1)); }},
      {"guid(format?)", guid},
      {"indexOf(text, part)", [](Arguments& call) { return position(caseless(call, 0).find(caseless(call, 1))); }},
      {"lastIndexOf(text, part)", last_index_of},
      {"replace(text, old, new)", replace},
      {"split(text, separator)", [](Arguments& call) -> Json { return parts_between(call.text(0), call.text(1)); }},
      {"startsWith(text, prefix)",
       [](Arguments& call) -> Json { return caseless(call, 0).starts_with(caseless(call, 1)); }},
      {"substring(text, start, length?)", substring},
      {"toLower(text)", [](Arguments& call) -> Json { return to_utf8(recased(call.text(0), u_tolower)); }},
      {"toUpper(text)", [](Arguments& call) -> Json { return to_utf8(recased(call.text(0), u_toupper)); }},
      {"trim(text)", trim},
  };
}

}  // namespace millrace::pipeline_expressions
