#include "formats/delimited/row_scanner.h"

#include "base/limits.h"

namespace millrace::delimited {
namespace {

/// Datasets spell "no character" as NUL too.
int mark_of(const std::string& option) {
  return option.empty() || option[0] == '\0' ? Dialect::none : static_cast<std::uint8_t>(option[0]);
}

std::vector<std::string> row_ends_of(const std::optional<std::string>& row_delimiter) {
  if (!row_delimiter) return {"\r\n", "\n", "\r"};
  if (*row_delimiter == "\n") return {"\r\n", "\n"};
  if (row_delimiter->empty()) return {};
  return {*row_delimiter};
}

std::string stop_bytes(const Dialect& dialect) {
  std::string bytes = dialect.delimiter.substr(0, 1);
  for (const std::string& row_end : dialect.row_ends) {
    if (bytes.find(row_end[0]) == std::string::npos) bytes += row_end[0];
  }
  if (dialect.quote == Dialect::none && dialect.escape != Dialect::none) bytes += static_cast<char>(dialect.escape);
  return bytes;
}

std::string quote_bytes(const Dialect& dialect) {
  if (dialect.quote == Dialect::none) return {};
  return {static_cast<char>(dialect.quote), static_cast<char>(dialect.escape)};
}

RawBuffer<char> read_range(const TextInput& input, std::int64_t begin, std::int64_t end) {
  RawBuffer<char> bytes;
  input.read(begin, end - begin, bytes);
  return bytes;
}

Error unclosed_quote() {
  return Error("unclosed-quote", "the quote that opens a value on this line is never closed")
      .hint("close it, or write a quote inside a quoted value twice");
}

}  // namespace

Dialect::Dialect(const DelimitedOptions& options)
    : delimiter(options.delimiter),
      row_ends(row_ends_of(options.row_delimiter)),
      quote(mark_of(options.quote)),
      escape(mark_of(options.escape)) {
  if (escape == none) escape = quote;
  if (delimiter.empty() && row_ends.empty()) quote = escape = none;
}

std::int64_t Dialect::row_end_length(std::string_view text) const {
  const auto found = std::ranges::find_if(row_ends, [&](const std::string& end) { return text.starts_with(end); });
  return found == row_ends.end() ? 0 : std::ssize(*found);
}

void Fault::report(const TextInput& text) const { throw Error(error).in_file(text.name(), text.line_at(offset)); }

RowScanner::RowScanner(const TextInput& input, const Dialect& dialect, std::int64_t begin, std::int64_t end,
                       std::int64_t data_end)
    : dialect_(dialect),
      begin_(begin),
      ends_data_(end >= data_end),
      bytes_(read_range(input, begin, std::min(end, data_end))),
      stops_(text(), stop_bytes(dialect)),
      quotes_(text(), quote_bytes(dialect)),
      crlf_ends_row_(dialect.row_end_length("\r\n") == 2) {
  const bool starts_row_end = std::ranges::any_of(
      dialect.row_ends, [&](const std::string& row_end) { return row_end.starts_with(dialect.delimiter); });
  if (dialect.delimiter.size() == 1 && !starts_row_end && !dialect.space_follows_delimiter) {
    short_delimiter_ = mark_of(dialect.delimiter);
  }
  for (const std::string& row_end : dialect.row_ends) {
    if (static_cast<std::uint8_t>(row_end[0]) > ' ') odd_row_end_ = true;
    if (row_end.size() == 1 && short_row_end_ == Dialect::none && !dialect.delimiter.starts_with(row_end)) {
      short_row_end_ = mark_of(row_end);
    }
  }
}

void RowScanner::skip_blank_lines() {
  while (true) {
    std::int64_t end = position_;
    if (dialect_.spaces_are_blank) {
      while ((bytes_[end] == ' ' || bytes_[end] == '\t') && !dialect_.delimiter.starts_with(bytes_[end])) ++end;
    }
    const std::int64_t length = dialect_.row_end_length(text().substr(end));
    if (length == 0 && (!ends_data_ || end < bytes_.size())) return;
    position_ = end + length;
    if (length == 0) return;
  }
}

bool RowScanner::skip_line() {
  for (std::int64_t at = stops_.next(position_); at < bytes_.size(); at = stops_.next(at + 1)) {
    const std::int64_t length = dialect_.row_end_length(text().substr(at));
    if (length == 0) continue;
    if (at + length == bytes_.size()) break;  // It may be the first half of a CRLF.
    position_ = at + length;
    return true;
  }
  if (ends_data_) position_ = bytes_.size();
  return ends_data_;
}

RowScanner::Field RowScanner::any_field(std::int64_t begin) {
  unescaped_.clear();
  Field field = byte_at(begin) == dialect_.quote ? quoted_field(begin) : unquoted_field(begin);
  if (dialect_.space_follows_delimiter && field.ending == Ending::delimiter && bytes_[field.next] == ' ') ++field.next;
  return field;
}

/// The value that ends at `end`, of which all before `copied` is in `unescaped_`.
std::string_view RowScanner::unescaped(std::int64_t copied, std::int64_t end) {
  if (unescaped_.empty()) return between(copied, end);
  unescaped_.append(bytes_.data() + copied, end - copied);
  return view_of(unescaped_);
}

RowScanner::Field RowScanner::unquoted_field(std::int64_t begin) {
  std::int64_t copied = begin;
  for (std::int64_t at = stops_.next(begin); at < bytes_.size(); at = stops_.next(at + 1)) {
    const std::string_view rest = text().substr(at);
    const std::int64_t row_end = dialect_.row_end_length(rest);
    const std::int64_t delimiter = rest.starts_with(dialect_.delimiter) ? std::ssize(dialect_.delimiter) : 0;
    if (row_end > 0 || delimiter > 0) {
      return {unescaped(copied, at), false, row_end > delimiter ? Ending::row : Ending::delimiter,
              at + std::max(row_end, delimiter)};
    }
    const bool escapes = dialect_.quote == Dialect::none && byte_at(at) == dialect_.escape && rest.size() > 1;
    if (escapes && (stops_.next(at + 1) == at + 1 || rest[1] == '\r' || rest[1] == '\n')) {
      unescaped_.append(bytes_.data() + copied, at - copied);
      copied = ++at;
    }
  }
  if (!ends_data_) return {};
  return {unescaped(copied, bytes_.size()), false, Ending::row, bytes_.size()};
}

RowScanner::Field RowScanner::quoted_field(std::int64_t begin) {
  std::int64_t copied = begin + 1;
  std::int64_t at = quotes_.next(copied);
  for (;; at = quotes_.next(at + 1)) {
    if (at == bytes_.size()) return unclosed_field(begin, copied);
    const int follower = byte_at(at + 1);
    if (follower == dialect_.quote || follower == byte_at(at)) {
      unescaped_.append(bytes_.data() + copied, at - copied);
      copied = ++at;
    } else if (byte_at(at) == dialect_.quote) {
      break;
    }
  }

  const std::string_view value = unescaped(copied, at);
  if (const int follower = byte_at(at + 1); follower == short_delimiter_ || follower == short_row_end_) {
    return {value, true, follower == short_delimiter_ ? Ending::delimiter : Ending::row, at + 2};
  }
  unescaped_.clear();  // `value` stays as it is: nothing is escaped outside quotes.
  Field field = unquoted_field(at + 1);
  if (field.ending == Ending::unfinished) return field;
  if (field.value.find_first_not_of(" \t") == std::string_view::npos) return {value, true, field.ending, field.next};

  // The quote that seemed to close this value more likely opens one in a later row.
  if (holds_row_end(begin, at)) throw Fault{unclosed_quote(), begin_ + begin};
  // The quotes are part of the text, as in `"Big" Jim`.
  saw_stray_quote_ = true;
  field.value = between(begin, at + 1 + std::ssize(field.value));
  return field;
}

/// A quote that is still open on the last line runs to that line's end.
RowScanner::Field RowScanner::unclosed_field(std::int64_t begin, std::int64_t copied) {
  if (!ends_data_) return {};
  std::int64_t end = stops_.next(begin);
  while (end < bytes_.size() && dialect_.row_end_length(text().substr(end)) == 0) end = stops_.next(end + 1);
  const std::int64_t row_begin = std::exchange(position_, end);
  const bool more_rows = find_row();
  position_ = row_begin;
  if (more_rows) throw Fault{unclosed_quote(), begin_ + begin};
  return {unescaped(copied, end), true, Ending::row, bytes_.size()};
}

bool RowScanner::holds_row_end(std::int64_t begin, std::int64_t end) const {
  const std::string_view part = between(begin, end);
  return std::ranges::any_of(dialect_.row_ends,
                             [&](const std::string& row_end) { return part.find(row_end) != std::string_view::npos; });
}

void scan_until(const TextInput& input, const Dialect& dialect, std::int64_t begin, std::int64_t data_end,
                std::int64_t first_length, const std::function<bool(RowScanner& scanner, bool whole)>& attempt) {
  std::int64_t end = begin + first_length;
  while (true) {
    RowScanner scanner(input, dialect, begin, end, data_end);
    if (attempt(scanner, end >= data_end)) return;
    if (end - scanner.offset() > limits::value_bytes) {
      throw Fault{Error("too-large", "this row is longer than the limit of {} MB", limits::value_bytes >> 20)
                      .hint("look for a quote that is never closed, and check the row delimiter"),
                  scanner.offset()};
    }
    end = std::min(begin + (4 * (end - begin)), scanner.offset() + limits::value_bytes + 1);
  }
}

}  // namespace millrace::delimited
