#include "formats/delimited/detection.h"

#include <map>
#include <span>

#include "base/limits.h"
#include "base/text.h"

namespace millrace::delimited {
namespace {

constexpr std::size_t rows_sampled = 64;
constexpr std::int64_t first_sample_bytes = 8192;
constexpr std::int64_t enough_sample_bytes = std::int64_t{256} << 10;

using SampleRows = std::span<const SampleRow>;

/// A number, a date or the like, which is seldom a column's name.
bool is_figure(std::string_view field) {
  return field.find_first_of("0123456789") != std::string_view::npos &&
         field.find_first_not_of("0123456789+-.,:/%$TZ ") == std::string_view::npos;
}

std::int64_t filled_fields(const SampleRow& row) {
  return std::ssize(row.fields) - std::ranges::count_if(row.fields, is_blank);
}

/// A title or an empty row as a spreadsheet saves it, with a delimiter for every column.
bool is_padded(const SampleRow& row) {
  const std::int64_t filled = filled_fields(row);
  return row.fields.size() > 1 && (filled == 0 || (filled == 1 && !is_blank(row.fields[0])));
}

/// The commonest number of fields, not counting a delimiter that ends every such row.
std::size_t usual_width(SampleRows rows) {
  std::map<std::size_t, int> counts;
  for (const SampleRow& row : rows) ++counts[row.fields.size()];
  counts.erase(1);
  std::size_t usual = 1;
  int most = 0;
  for (const auto& [width, count] : counts) {
    if (count >= most) std::tie(usual, most) = std::pair(width, count);
  }
  const bool ends_empty = std::ranges::all_of(
      rows, [&](const SampleRow& row) { return row.fields.size() != usual || row.fields.back().empty(); });
  return usual > 2 && ends_empty ? usual - 1 : usual;
}

/// Whether the first row is all words, and some column below it all figures.
bool heads_figures(SampleRows table) {
  const std::vector<std::string>& header = table.front().fields;
  if (std::ranges::any_of(header, is_figure)) return false;
  for (std::size_t column = 0; column < header.size(); ++column) {
    int figures = 0;
    int words = 0;
    for (const SampleRow& row : table.subspan(1)) {
      if (column < row.fields.size() && !is_blank(row.fields[column]))
        ++(is_figure(row.fields[column]) ? figures : words);
    }
    if (figures > 0 && words == 0) return true;
  }
  return false;
}

/// Whether `titles` can only be titles, rather than the header and first rows of a narrower table.
bool are_titles(SampleRows titles, SampleRows table) {
  const std::vector<std::string>& header = table.front().fields;
  if (is_figure(header[0])) return false;
  if (heads_figures(table)) return true;
  const bool set_apart = table.front().after_blank_line || filled_fields(titles.back()) == 0;
  if (set_apart) return true;
  // `Smith, Ann` under `full name` is a value.
  if (header[1].starts_with(' ') || std::ranges::any_of(header, is_figure)) return false;
  return std::ranges::all_of(titles, [&](const SampleRow& row) {
    return filled_fields(row) == 1 && (row.fields.size() > 2 || row.fields[0].find(' ') != std::string::npos);
  });
}

/// The row that is the header if there are titles above it; 0 if nothing suggests any.
std::size_t likely_header(SampleRows rows) {
  const std::size_t width = usual_width(rows);
  const auto found =
      std::ranges::find_if(rows, [&](const SampleRow& row) { return row.fields.size() >= width && !is_padded(row); });
  if (found == rows.end() || width == 1) return 0;
  const std::size_t header = found - rows.begin();
  // A title may happen to have as many delimiters as the table.
  const SampleRows rest = rows.subspan(header + 1);
  const bool title = !rest.empty() && rest.front().after_blank_line && rest.front().fields.size() >= width &&
                     !rest.back().after_blank_line && heads_figures(rest);
  return title ? header + 1 : header;
}

/// Whether the first row looks like captions merged over groups of columns, with the names below it.
bool has_two_headers(SampleRows rows) {
  return rows.size() > 2 && filled_fields(rows[1]) == std::ssize(rows[1].fields) &&
         rows[0].fields.size() == rows[1].fields.size() && filled_fields(rows[0]) < filled_fields(rows[1]) &&
         heads_figures(rows.subspan(1));
}

/// One way to read the file.
struct Reading {
  std::string delimiter;
  std::int64_t begin = 0;
  std::int64_t header_begin = 0;  ///< Past `begin` if it is unclear whether the lines before it are titles.
  std::size_t columns = 0;
  bool clean_quotes = true;
  double fit = 0;  ///< The share of rows that have as many fields as the header.

  bool certain() const { return begin == header_begin; }
  auto rank() const { return std::tuple(certain(), clean_quotes, fit, -header_begin); }
};

double share_that_fits(SampleRows table) {
  const std::size_t width = table.front().fields.size();
  const auto fitting = std::ranges::count_if(table, [&](const SampleRow& row) {
    return row.fields.size() == width || (row.fields.size() == width + 1 && row.fields.back().empty());
  });
  return static_cast<double>(fitting) / static_cast<double>(table.size());
}

/// Nothing if the delimiter does not make a table of several columns.
std::optional<Reading> read_with(const Sample& sample, const std::string& delimiter, bool find_titles) {
  const SampleRows rows = sample.rows;
  if (rows.empty()) return std::nullopt;
  std::size_t header = find_titles ? likely_header(rows) : 0;
  bool certain = header == 0 || are_titles(rows.first(header), rows.subspan(header));
  if (!certain && rows.front().fields.size() > 1 && !is_padded(rows.front())) {
    header = 0;
    certain = true;
  }
  if (find_titles && header == 0 && has_two_headers(rows)) {
    header = 1;
    certain = false;
  }
  const SampleRows table = rows.subspan(header);
  Reading reading{.delimiter = delimiter,
                  .begin = certain ? table.front().begin : rows.front().begin,
                  .header_begin = table.front().begin,
                  .columns = table.front().fields.size(),
                  .clean_quotes = !sample.stray_quotes,
                  .fit = share_that_fits(table)};
  // A single column may have a delimiter in a value here and there.
  const bool scattered = header > 0 && (reading.fit <= 0.5 || (!certain && table.size() < header));
  if (reading.columns == 1 || scattered) return std::nullopt;
  return reading;
}

std::string shown(const std::string& delimiter) { return delimiter == "\t" ? "\\t" : delimiter; }

[[noreturn]] void fail_on_titles(const TextInput& text, const Reading& reading) {
  const std::int64_t line = text.line_at(reading.header_begin);
  throw Fault{
      Error("ambiguous-layout", "this line may be the header, or a title above {} columns that start on line {}",
            reading.columns, line)
          .hint("give --skip-lines {} if it is a title, or --skip-lines 0 if it is the header; --delimiter "
                "names what separates columns",
                line - 1),
      reading.begin};
}

[[noreturn]] void fail_on_delimiters(const Reading& one, const Reading& other) {
  throw Fault{
      Error("ambiguous-layout", "the file reads as {} columns separated by `{}`, or {} separated by `{}`", one.columns,
            shown(one.delimiter), other.columns, shown(other.delimiter))
          .hint("choose with --delimiter '{}' or --delimiter '{}'", shown(one.delimiter), shown(other.delimiter)),
      one.begin};
}

}  // namespace

bool is_blank(std::string_view field) { return field.find_first_not_of(" \t") == std::string_view::npos; }

Sample sample_rows(const TextInput& text, const Dialect& dialect, std::int64_t begin, std::int64_t end,
                   std::size_t count) {
  Sample sample;
  const auto attempt = [&](RowScanner& scanner, bool whole) {
    sample.rows.clear();
    for (std::int64_t last_end = begin; sample.rows.size() < count && scanner.find_row(); last_end = scanner.offset()) {
      SampleRow row{.begin = scanner.offset(), .after_blank_line = scanner.offset() > last_end};
      const auto take = [&](std::int64_t index, std::string_view value, bool quoted) {
        sample.all_quoted = sample.all_quoted && quoted;
        if (index == limits::document_paths) {
          throw Fault{Error("too-large", "this row has more than the limit of {} columns", index), row.begin};
        }
        row.fields.emplace_back(value);
      };
      if (scanner.scan_row(take) == 0) break;
      row.end = scanner.offset();
      sample.rows.push_back(std::move(row));
      sample.stray_quotes = scanner.saw_stray_quote();
    }
    return whole || sample.rows.size() == count ||
           (!sample.rows.empty() && std::ssize(scanner.text()) >= enough_sample_bytes);
  };
  try {
    scan_until(text, dialect, begin, end, first_sample_bytes, attempt);
  } catch (const Fault& fault) {
    sample.fault = fault;
  }
  return sample;
}

void detect_table(const TextInput& text, const DelimitedOptions& options, bool tabs_expected, Layout& layout) {
  std::vector<std::string> delimiters = {options.delimiter};
  if (options.detect_delimiter) {
    delimiters = {",", ";", "\t", "|"};
    if (tabs_expected) layout.dialect.delimiter = "\t";
    RawBuffer<char> head;
    text.read(layout.begin, 2 * first_sample_bytes, head);
    std::erase_if(delimiters, [&](const std::string& mark) { return view_of(head).find(mark) == std::string::npos; });
  }

  std::vector<Reading> readings;
  for (const std::string& delimiter : delimiters) {
    Dialect dialect = layout.dialect;
    dialect.delimiter = delimiter;
    dialect.spaces_are_blank = true;
    const Sample sample = sample_rows(text, dialect, layout.begin, layout.end, rows_sampled);
    const bool find_titles = options.detect_skip_lines && options.header;
    if (auto reading = read_with(sample, delimiter, find_titles)) readings.push_back(std::move(*reading));
  }
  if (readings.empty()) return;

  std::ranges::sort(readings, std::greater(), &Reading::rank);
  std::erase_if(readings, [best = readings.front().rank()](const Reading& other) { return other.rank() != best; });
  const auto tabs = std::ranges::find(readings, "\t", &Reading::delimiter);
  if (tabs_expected && tabs != readings.end()) readings = {*tabs};
  if (readings.size() > 1) fail_on_delimiters(readings[0], readings[1]);
  if (!readings.front().certain()) fail_on_titles(text, readings.front());
  layout.dialect.delimiter = readings.front().delimiter;
  layout.begin = readings.front().begin;
}

}  // namespace millrace::delimited
