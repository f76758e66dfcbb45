#include "formats/text_input.h"

#include <simdutf.h>

#include <algorithm>
#include <array>

#include "base/diagnostic.h"
#include "base/text.h"
#include "formats/encoding.h"
#include "formats/file_bytes.h"

namespace millrace {
namespace {

using namespace std::string_view_literals;

struct ByteOrderMark {
  std::string_view bytes;
  std::string_view encoding;
};

/// That of UTF-32LE starts with that of UTF-16LE, so it comes first.
constexpr auto byte_order_marks = std::to_array<ByteOrderMark>({
    {"\xEF\xBB\xBF", "UTF-8"},
    {"\xFF\xFE\0\0"sv, "UTF-32LE"},
    {"\0\0\xFE\xFF"sv, "UTF-32BE"},
    {"\xFF\xFE", "UTF-16LE"},
    {"\xFE\xFF", "UTF-16BE"},
});

constexpr std::int64_t head_bytes = 1024;

}  // namespace

void LineCounter::add(std::string_view text) {
  if (text.empty()) return;
  if (after_return_ && text.front() == '\n') --line_;
  for (std::size_t at = 0; (at = text.find('\n', at)) != std::string_view::npos; ++at) ++line_;
  for (std::size_t at = 0; (at = text.find('\r', at)) != std::string_view::npos;) {
    if (!text.substr(++at).starts_with('\n')) ++line_;
  }
  after_return_ = text.back() == '\r';
}

void TextInput::read(std::int64_t offset, std::int64_t length, RawBuffer<char>& bytes) const {
  length = std::max<std::int64_t>(0, std::min(length, size() - offset));
  bytes.clear();
  char* target = bytes.make_room(length);
  if (length > 0) copy(offset, length, target);
  std::fill_n(target + length, buffer_padding, '\0');
  bytes.advance(length);
}

std::int64_t TextInput::line_at(std::int64_t offset) const {
  constexpr std::int64_t piece_bytes = std::int64_t{256} << 10;
  LineCounter lines;
  RawBuffer<char> piece;
  for (std::int64_t at = 0; at < std::min(offset, size()); at += piece_bytes) {
    read(at, std::min(piece_bytes, offset - at), piece);
    lines.add(view_of(piece));
  }
  return lines.line();
}

void TextInput::check_utf8(std::string_view text, std::int64_t offset) const {
  if (simdutf::validate_utf8(text.data(), text.size())) return;
  const std::size_t bad = simdutf::validate_utf8_with_errors(text.data(), text.size()).count;
  throw Error("bad-encoding", "the byte {:02X} is not UTF-8 text", static_cast<std::uint8_t>(text[bad]))
      .in_file(name(), line_at(offset + static_cast<std::int64_t>(bad)))
      .hint("name the file's encoding with --encoding (encodingName in a dataset), such as windows-1252 or Shift_JIS");
}

InputFile file_of_text(std::string_view text, const Resources& resources) {
  TextSpool spool("text", resources);
  spool.append(text);
  return {.text = spool.finish()};
}

std::shared_ptr<const TextInput> open_text(const InputFile& file, const std::string& encoding,
                                           const Resources& resources, const DeclaredEncoding& declared) {
  if (file.text) return file.text;
  SharedText bytes = open_bytes(file, resources);
  RawBuffer<char> head;
  bytes->read(0, head_bytes, head);

  std::string spelling = encoding;
  std::int64_t begin = 0;
  const auto* mark = std::ranges::find_if(
      byte_order_marks, [&](const ByteOrderMark& candidate) { return view_of(head).starts_with(candidate.bytes); });
  if (mark != byte_order_marks.end()) {
    spelling = mark->encoding;
    begin = std::ssize(mark->bytes);
  } else if (spelling.empty() && declared) {
    spelling = declared(view_of(head));
  }

  std::string name;
  try {
    name = encoding_named(spelling);
  } catch (Error& error) {
    error.in_file(file.name());
    throw;
  }
  if (name == "UTF-8") return begin == 0 ? bytes : part_of(bytes, begin, bytes->size(), file.name());

  const auto convert = [&] {
    TextSpool spool(file.name(), resources);
    decode(*bytes, begin, spelling, [&](std::string_view text) { spool.append(text); });
    return spool.finish();
  };
  return file.decoded ? file.decoded->converted.get(name, convert) : convert();
}

std::vector<std::string> lines_of(const StoredFile& file, const Resources& resources) {
  const auto text = open_text(input_files_of(file).at(0), "", resources);
  RawBuffer<char> bytes;
  text->read(0, text->size(), bytes);
  std::string all(view_of(bytes));
  std::ranges::replace(all, '\r', '\n');
  std::vector<std::string> lines = split_text(all, '\n');
  std::erase(lines, "");
  return lines;
}

}  // namespace millrace
