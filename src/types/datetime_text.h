#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "types/calendar.h"

/// The default spellings of dates and times.
namespace millrace {

/// Expressions read only what Data Factory does. A file may also hold `2021/01/02`, `2021.1.2`, `20210102` or
/// `2021年1月2日`.
enum class DateSpellings : std::uint8_t { dashes, unambiguous };

/// A time as it was written: on the wall, with its offset from UTC if it had one.
struct WrittenTime {
  Moment wall;
  std::optional<int> offset;
};

/// `yyyy`, `yyyy-M` or `yyyy-M-d`; the last may be followed by `T` or a space and anything.
std::optional<std::int32_t> parse_date(std::string_view text, DateSpellings spellings);
/// A date, then optionally `T` or a space, `H[:m[:s[.fraction]]]` and a zone.
std::optional<WrittenTime> parse_timestamp(std::string_view text, DateSpellings spellings);
/// `H:m[:s[.fraction]]`, from midnight.
std::optional<Moment> parse_time_of_day(std::string_view text);

/// A fraction of a second that is not zero has 3, 6 or 9 digits, or no trailing zeros as in `toString`.
enum class Fraction : std::uint8_t { in_threes, shortest };

/// A printer may write this many bytes. Each returns the end of the text.
constexpr int datetime_text_room = 64;
char* print_date(char* out, std::int64_t days);
char* print_time_of_day(char* out, Moment time, Fraction fraction);
char* print_timestamp(char* out, Moment time, Fraction fraction);

}  // namespace millrace
