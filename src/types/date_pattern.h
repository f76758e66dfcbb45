#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/datetime_text.h"
#include "types/locale_symbols.h"

namespace millrace {

/// A pattern of Java's SimpleDateFormat, which is not lenient: an impossible date does not parse.
class DatePattern {
 public:
  /// Throws an `Error` for a letter that means nothing or a quote left open.
  explicit DatePattern(std::string_view pattern, std::string_view locale = {});

  /// Text after the last field is ignored, as in Java.
  std::optional<WrittenTime> parse(std::string_view text) const;

  /// Prints a time in UTC, in at most `room()` bytes, and returns the end.
  char* print(char* out, Moment time) const;
  int room() const { return room_; }

 private:
  /// A run of one letter, or literal text if there is no letter.
  struct Part {
    char letter = 0;
    int width = 0;
    std::string literal;
    /// A number follows at once, so this one has exactly its width.
    bool abuts = false;

    bool is_number() const;
  };
  struct Fields;

  /// A number in a pattern such as `dd/MM/yyyy HH:mm`, where each has a fixed place.
  struct Slot {
    std::size_t field;  ///< Year, month, day, hour, minute, second, millisecond.
    std::size_t begin;
    std::size_t end;
  };

  void add_literal(char byte);
  void find_slots();
  std::optional<WrittenTime> parse_by_slots(std::string_view text) const;
  std::optional<WrittenTime> parse_by_parts(std::string_view text) const;
  bool parse_part(const Part& part, std::string_view& text, Fields& fields) const;
  std::optional<std::int64_t> date_of(const Fields& fields) const;
  /// The first day of week 1 of the month or year that starts on `first_day`.
  std::int64_t first_week_start(std::int64_t first_day) const;
  int week_year(std::int64_t days) const;
  char* print_rare_part(char* out, const Part& part, std::int64_t days, int hour) const;

  std::vector<Part> parts_;
  std::vector<Slot> slots_;
  /// What text with those slots looks like: its literals, and zeros.
  std::string outline_;
  DateSymbols symbols_;
  int room_ = 16;
  /// A year of two digits is the first such year from this one on.
  int earliest_short_year_;
};

}  // namespace millrace
