#include "cli/table_text.h"

#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "base/text.h"

namespace millrace {
namespace {

/// In terminal cells.
std::size_t display_width(const std::string& text) {
  const icu::UnicodeString characters = icu::UnicodeString::fromUTF8(text);
  std::size_t width = 0;
  for (int at = 0; at < characters.length(); at = characters.moveIndex32(at, 1)) {
    const int kind = u_getIntPropertyValue(characters.char32At(at), UCHAR_EAST_ASIAN_WIDTH);
    width += kind == U_EA_WIDE || kind == U_EA_FULLWIDTH ? 2 : 1;
  }
  return width;
}

}  // namespace

std::string table_text(std::vector<std::vector<std::string>> rows, std::size_t header_rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (std::vector<std::string>& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = printable(row[column]);
      widths[column] = std::max(widths[column], display_width(row[column]));
    }
  }
  const auto rule = rows.emplace(rows.begin() + header_rows);
  for (const std::size_t width : widths) rule->emplace_back(width, '-');
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      text += row[column];
      if (column + 1 < row.size()) text.append(widths[column] - display_width(row[column]) + 2, ' ');
    }
    text += '\n';
  }
  return text;
}

}  // namespace millrace
