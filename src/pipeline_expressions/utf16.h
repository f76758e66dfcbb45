#pragma once

#include <unicode/unistr.h>

#include <string>

/// Lengths, positions and order are those of .NET, whose strings are UTF-16.
namespace millrace::pipeline_expressions {

inline icu::UnicodeString to_utf16(const std::string& text) { return icu::UnicodeString::fromUTF8(text); }

inline std::string to_utf8(const icu::UnicodeString& text) {
  std::string utf8;
  text.toUTF8String(utf8);
  return utf8;
}

}  // namespace millrace::pipeline_expressions
