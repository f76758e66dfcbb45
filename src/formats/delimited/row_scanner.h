#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "formats/delimited/byte_index.h"
#include "formats/delimited/options.h"
#include "formats/text_input.h"

namespace millrace::delimited {

/// The marks that give one file its shape.
struct Dialect {
  static constexpr int none = -1;

  explicit Dialect(const DelimitedOptions& options);

  /// The length of the row end that `text` starts with, or 0.
  std::int64_t row_end_length(std::string_view text) const;

  std::string delimiter;
  std::vector<std::string> row_ends;  ///< Longest first.
  int quote = none;
  int escape = none;
  /// With several columns, a line of spaces is a blank line rather than a value.
  bool spaces_are_blank = false;
  /// The file is typed as `a, b, c`, so one space after a delimiter is not part of the value.
  bool space_follows_delimiter = false;
};

/// A mistake in the text. Its line is counted only when it is reported, since text after a wrong cut is full of them.
struct Fault {
  Error error;
  std::int64_t offset = 0;

  [[noreturn]] void report(const TextInput& text) const;
};

/// Splits a stretch of a file into rows and fields. A quote opens a value only at the start of a field.
class RowScanner {
 public:
  /// Reads from `begin`, where a field starts, up to `end`. The data stops at `data_end`.
  RowScanner(const TextInput& input, const Dialect& dialect, std::int64_t begin, std::int64_t end,
             std::int64_t data_end);

  std::string_view text() const { return view_of(bytes_); }
  /// Where in the file the next row starts.
  std::int64_t offset() const { return begin_ + position_; }

  /// Passes over blank lines, and tells whether any text is left.
  bool find_row() {
    if (byte_at(position_) <= ' ' || odd_row_end_) [[unlikely]]
      skip_blank_lines();
    return position_ < bytes_.size();
  }

  /// Calls `take(index, value, quoted)` for each field of a row; 32 bytes can be read at each value. Returns the number
  /// of fields, or 0 if the row runs past the stretch. Throws `Fault`.
  template <class Take>
  [[gnu::always_inline]] std::int64_t scan_row(Take take);

  /// Passes over one line, whatever quotes it holds. False if it runs past the stretch.
  bool skip_line();

  /// Whether a value so far had text after its closing quote.
  bool saw_stray_quote() const { return saw_stray_quote_; }

 private:
  enum class Ending : std::uint8_t { delimiter, row, unfinished };
  struct Field {
    std::string_view value;
    bool quoted = false;
    Ending ending = Ending::unfinished;
    std::int64_t next = 0;  ///< Where the next field or row starts.
  };

  int byte_at(std::int64_t position) const { return static_cast<std::uint8_t>(bytes_[position]); }
  std::string_view between(std::int64_t begin, std::int64_t end) const { return text().substr(begin, end - begin); }

  void skip_blank_lines();
  Field any_field(std::int64_t begin);
  Field unquoted_field(std::int64_t begin);
  Field quoted_field(std::int64_t begin);
  Field unclosed_field(std::int64_t begin, std::int64_t copied);
  std::string_view unescaped(std::int64_t copied, std::int64_t end);
  bool holds_row_end(std::int64_t begin, std::int64_t end) const;

  const Dialect& dialect_;
  std::int64_t begin_;
  bool ends_data_;
  RawBuffer<char> bytes_;
  ByteIndex stops_;   ///< What may end a value that has no quotes.
  ByteIndex quotes_;  ///< What may end a quoted one.
  int short_delimiter_ = Dialect::none;
  int short_row_end_ = Dialect::none;
  bool crlf_ends_row_ = false;
  bool odd_row_end_ = false;
  std::int64_t position_ = 0;
  RawBuffer<char> unescaped_;
  bool saw_stray_quote_ = false;
};

template <class Take>
inline std::int64_t RowScanner::scan_row(Take take) {
  // Copies, because the bytes that `take` writes could alias any member.
  const char* const text = bytes_.data();
  const ByteIndex::Finder stops = stops_.finder();
  const int quote = dialect_.quote;
  const int delimiter = short_delimiter_;
  const auto byte = [text](std::int64_t position) -> int { return static_cast<std::uint8_t>(text[position]); };

  std::int64_t begin = position_;
  for (std::int64_t index = 0;;) {
    const bool quoted = byte(begin) == quote;
    std::int64_t after = 0;
    int follower = 0;
    std::string_view value;
    if (quoted) {
      const std::int64_t end = quotes_.next(begin + 1);
      value = {text + begin + 1, text + end};
      after = end + 1;
      follower = byte(end) == quote ? byte(after) : 0;
    } else {
      after = stops.next(begin);
      value = {text + begin, text + after};
      follower = byte(after);
    }

    if (follower == delimiter) [[likely]] {
      take(index++, value, quoted);
      begin = after + 1;
    } else if (follower == short_row_end_ || (follower == '\r' && crlf_ends_row_ && byte(++after) == '\n')) {
      take(index++, value, quoted);
      position_ = after + 1;
      return index;
    } else {
      const Field field = any_field(begin);
      if (field.ending == Ending::unfinished) return 0;
      take(index++, field.value, field.quoted);
      begin = field.next;
      if (field.ending == Ending::delimiter) continue;
      position_ = begin;
      return index;
    }
  }
}

/// Runs `attempt(scanner)` on ever longer stretches from `begin` until it returns true, as it must once the stretch
/// reaches `data_end`. Throws `Fault` if a row passes the limit on values.
void scan_until(const TextInput& input, const Dialect& dialect, std::int64_t begin, std::int64_t data_end,
                std::int64_t first_length, const std::function<bool(RowScanner& scanner, bool whole)>& attempt);

}  // namespace millrace::delimited
