#include "formats/delimited/cuts.h"

namespace millrace::delimited {
namespace {

void ignore_field(std::int64_t /*index*/, std::string_view /*value*/, bool /*quoted*/) {}

/// The first quote that surely opens a value: it follows the end of a field, and could not itself end one.
/// Scanning from there tells line breaks inside values from those between rows.
std::optional<std::size_t> find_opening_quote(std::string_view text, const Dialect& dialect) {
  if (dialect.quote == Dialect::none) return std::nullopt;
  const auto quote = static_cast<char>(dialect.quote);
  std::vector<std::string> field_ends = dialect.row_ends;
  if (!dialect.delimiter.empty()) field_ends.push_back(dialect.delimiter);
  for (std::size_t at = text.find(quote); at < text.size() - 1; at = text.find(quote, at + 1)) {
    const auto comes_before = [&](const std::string& end) { return text.substr(0, at).ends_with(end); };
    const auto comes_after = [&](const std::string& end) { return text[at + 1] == end[0]; };
    if (text[at + 1] != quote && std::ranges::any_of(field_ends, comes_before) &&
        std::ranges::none_of(field_ends, comes_after)) {
      return at;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::int64_t> guess_cut(const TextInput& text, const Layout& layout, std::int64_t offset,
                                      std::int64_t window) {
  RawBuffer<char> bytes;
  text.read(offset, std::min(window, layout.end - offset), bytes);
  const auto quote = find_opening_quote(view_of(bytes), layout.dialect);
  const std::int64_t begin = offset + static_cast<std::int64_t>(quote.value_or(0));
  try {
    for (const std::int64_t length : {window / 4, 32 * window}) {
      RowScanner scanner(text, layout.dialect, begin, begin + length, layout.end);
      if (quote ? scanner.scan_row(ignore_field) > 0 : scanner.skip_line()) return scanner.offset();
    }
  } catch (const Fault&) {
    return std::nullopt;  // The quote may have been misjudged.
  }
  return std::nullopt;
}

std::int64_t exact_cut(const TextInput& text, const Layout& layout, std::int64_t begin, std::int64_t length) {
  std::int64_t cut = begin;
  scan_until(text, layout.dialect, begin, layout.end, length, [&](RowScanner& scanner, bool /*whole*/) {
    while (scanner.offset() < begin + length && scanner.find_row() && scanner.scan_row(ignore_field) > 0) {
    }
    cut = scanner.offset();
    return cut > begin;
  });
  return cut;
}

}  // namespace millrace::delimited
