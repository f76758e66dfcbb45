#include "formats/encoding.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <array>
#include <map>

#include "base/diagnostic.h"
#include "base/text.h"

namespace millrace {
namespace {

constexpr std::int64_t piece_bytes = std::int64_t{256} << 10;

/// Where users mean something other than ICU does by a name. Keys hold only letters and digits.
const std::map<std::string, std::string>& meanings() {
  static const std::map<std::string, std::string> table = {
      {"", "UTF-8"},         {"utf8", "UTF-8"},        {"utf8withoutbom", "UTF-8"}, {"utf8bom", "UTF-8"},
      {"utf8sig", "UTF-8"},  {"utf16", "UTF-16LE"},    {"unicode", "UTF-16LE"},     {"utf32", "UTF-32LE"},
      {"shiftjis", "cp932"}, {"sjis", "cp932"},        {"xsjis", "cp932"},          {"ms932", "cp932"},
      {"gb2312", "GBK"},     {"euckr", "windows-949"}, {"cp949", "windows-949"},    {"cp950", "windows-950"},
  };
  return table;
}

/// ICU's own way to stop lets invisible characters vanish.
void stop_encoding(const void* /*unused*/, UConverterFromUnicodeArgs* /*unused*/, const UChar* /*unused*/,
                   std::int32_t /*unused*/, UChar32 /*unused*/, UConverterCallbackReason /*unused*/,
                   UErrorCode* /*unused*/) {}

icu::LocalUConverterPointer open_converter(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(ucnv_open(name.c_str(), &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  ucnv_setFromUCallBack(converter.getAlias(), stop_encoding, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status) != 0) {
    throw Error("unknown-encoding", "there is no encoding called `{}`", abbreviated(name))
        .hint("use a name such as UTF-8, UTF-16, windows-1252, ISO-8859-1, Shift_JIS or EUC-JP");
  }
  return converter;
}

class Conversion {
 public:
  Conversion(const std::string& from, const std::string& to)
      : from_(open_converter(encoding_named(from))), to_(open_converter(encoding_named(to))) {}

  /// False if it stopped at something that does not convert.
  bool add(std::string_view input, bool last, RawBuffer<char>& output) {
    const char* source = input.empty() ? "" : input.data();
    const char* source_end = source + input.size();
    const std::int64_t room = std::min(piece_bytes, (2 * std::ssize(input)) + 64);
    UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
    while (status == U_BUFFER_OVERFLOW_ERROR) {
      status = U_ZERO_ERROR;
      char* target = output.make_room(room);
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &target, target + room, &source, source_end, pivot_.data(),
                     &pivot_source_, &pivot_target_, pivot_.data() + pivot_.size(), 0, last ? 1 : 0, &status);
      output.set_end(target);
    }
    return U_SUCCESS(status) != 0;
  }

  /// The text just before a bad byte, which was decoded but never written.
  std::string unwritten() const {
    std::string text;
    return icu::UnicodeString(pivot_source_, static_cast<std::int32_t>(pivot_target_ - pivot_source_))
        .toUTF8String(text);
  }

  std::string bad_bytes() const {
    std::array<char, 32> bytes{};
    std::int8_t count = bytes.size();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_getInvalidChars(from_.getAlias(), bytes.data(), &count, &status);
    const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.data());
    return fmt::format("{:02X}", fmt::join(first, first + count, " "));
  }

  icu::UnicodeString lacking_character() const {
    std::array<UChar, 32> units{};
    std::int8_t count = units.size();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_getInvalidUChars(to_.getAlias(), units.data(), &count, &status);
    return {units.data(), count};
  }

 private:
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 2048> pivot_{};
  UChar* pivot_source_ = pivot_.data();
  UChar* pivot_target_ = pivot_.data();
};

}  // namespace

std::string encoding_named(std::string_view spelling) {
  std::string key = ascii_lower(spelling);
  std::erase_if(key, [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });
  if (const auto found = meanings().find(key); found != meanings().end()) return found->second;
  UErrorCode status = U_ZERO_ERROR;
  return ucnv_getName(open_converter(std::string(spelling)).getAlias(), &status);
}

void decode(const TextInput& bytes, std::int64_t offset, const std::string& spelling, const ByteHandler& handle) {
  Conversion conversion(spelling, "UTF-8");
  RawBuffer<char> input;
  RawBuffer<char> output;
  LineCounter lines;
  for (; offset < bytes.size(); offset += piece_bytes) {
    bytes.read(offset, piece_bytes, input);
    output.clear();
    const bool converted = conversion.add(view_of(input), offset + piece_bytes >= bytes.size(), output);
    lines.add(view_of(output));
    if (!converted) {
      lines.add(conversion.unwritten());
      throw Error("bad-encoding", "the bytes {} are not {} text", conversion.bad_bytes(), spelling)
          .in_file(bytes.name(), lines.line())
          .hint("name the file's encoding with --encoding, or encodingName in a dataset");
    }
    handle(view_of(output));
  }
}

RawBuffer<char> encode(std::string_view utf8, const std::string& spelling) {
  Conversion conversion("UTF-8", spelling);
  RawBuffer<char> output;
  if (conversion.add(utf8, /*last=*/true, output)) return output;
  const icu::UnicodeString character = conversion.lacking_character();
  if (character.length() == 0) throw Error("bad-encoding", "a value holds the bytes {}", conversion.bad_bytes());
  std::string shown;
  throw Error("missing-character", "{} has no character `{}` (U+{:04X})", spelling, character.toUTF8String(shown),
              character.char32At(0))
      .hint("write UTF-8, or replace the character first");
}

}  // namespace millrace
