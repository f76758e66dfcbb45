#include "formats/delimited/habits.h"

#include "formats/delimited/detection.h"

namespace millrace::delimited {

void detect_habits(const TextInput& text, Layout& layout) {
  constexpr std::size_t rows_sampled = 16;
  const Sample sample = sample_rows(text, layout.dialect, layout.begin, layout.end, rows_sampled);
  if (sample.rows.empty() || sample.rows.front().fields.size() < 2) return;
  const std::vector<std::string>& header = sample.rows.front().fields;
  layout.quoted_null = layout.quoted_null || sample.all_quoted;
  layout.dialect.space_follows_delimiter =
      !header.front().starts_with(' ') &&
      std::all_of(header.begin() + 1, header.end(), [](const std::string& name) { return name.starts_with(' '); });
}

void drop_empty_last_rows(const TextInput& text, Layout& layout) {
  constexpr std::int64_t piece_bytes = 4096;
  if (layout.names.size() < 2 || layout.dialect.delimiter.size() != 1) return;
  RawBuffer<char> piece;
  for (std::int64_t end = layout.end; end > layout.begin; end -= piece.size()) {
    const std::int64_t begin = std::max(layout.begin, end - piece_bytes);
    text.read(begin, end - begin, piece);
    for (std::int64_t at = piece.size() - 1; at >= 0; --at) {
      if (piece[at] == '\n' || piece[at] == '\r') {
        layout.end = begin + at;
      } else if (piece[at] != layout.dialect.delimiter[0]) {
        return;
      }
    }
  }
  layout.end = layout.begin;
}

void drop_empty_last_columns(const TextInput& text, std::size_t named, Layout& layout) {
  constexpr std::int64_t stretch_bytes = std::int64_t{256} << 10;
  std::size_t used = std::max<std::size_t>(named, 1);
  const auto take = [&](std::size_t index, std::string_view value, bool /*quoted*/) {
    if (!value.empty()) used = std::max(used, index + 1);
  };
  for (std::int64_t begin = layout.begin; begin < layout.end && used < layout.names.size();) {
    scan_until(text, layout.dialect, begin, layout.end, stretch_bytes, [&](RowScanner& scanner, bool /*whole*/) {
      while (scanner.find_row() && scanner.scan_row(take) > 0) {
      }
      return std::exchange(begin, scanner.offset()) < scanner.offset();
    });
  }
  if (used < layout.names.size()) layout.names.resize(used);
}

}  // namespace millrace::delimited
