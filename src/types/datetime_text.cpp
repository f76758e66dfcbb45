#include "types/datetime_text.h"

#include <array>
#include <cstring>

#include "types/number_text.h"
#include "types/time_zone.h"

namespace millrace {
namespace {

/// The value of `00:00:00` or `00-00-00` in eight bytes, as three numbers.
std::optional<std::array<int, 3>> three_pairs(const char* text, char separator) {
  std::uint64_t word = 0;
  std::memcpy(&word, text, 8);
  word ^= 0x3030003030003030 | (static_cast<std::uint64_t>(separator) * 0x0000010000010000);
  if ((((word + 0x76767F76767F7676) | word) & 0x8080808080808080) != 0) return std::nullopt;
  word = (word * 10) + (word >> 8);
  return std::array{static_cast<int>(word & 0xFF), static_cast<int>((word >> 24) & 0xFF),
                    static_cast<int>((word >> 48) & 0xFF)};
}

char* print_three_pairs(char* out, std::uint64_t first, std::uint64_t second, std::uint64_t third, char separator) {
  const std::uint64_t pairs = first | (second << 24) | (third << 48);
  const std::uint64_t tens = ((pairs * 103) >> 10) & 0x000F00000F00000F;
  const std::uint64_t text = (tens + ((pairs - (10 * tens)) << 8)) | 0x3030003030003030 |
                             (static_cast<std::uint64_t>(separator) * 0x0000010000010000);
  std::memcpy(out, &text, 8);
  return out + 8;
}

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(without_blanks(text)) {}

  bool at_end() const { return rest_.empty(); }
  bool take_time_mark() { return take("T") || take(" "); }

  /// Leaves anything after the day of the month.
  std::optional<CivilDate> date(DateSpellings spellings) {
    if (rest_.size() >= 10 && is_digit(rest_[0]) && is_digit(rest_[1])) {
      if (const auto parts = three_pairs(rest_.data() + 2, '-')) {
        const int century = (10 * (rest_[0] - '0')) + (rest_[1] - '0');
        rest_.remove_prefix(10);
        return valid({(100 * century) + (*parts)[0], (*parts)[1], (*parts)[2]});
      }
    }
    const bool negative = take("-");
    const bool has_sign = negative || take("+");
    const std::size_t before = rest_.size();
    const int year = number(8);
    const std::size_t digits = before - rest_.size();
    if (spellings == DateSpellings::unambiguous && !has_sign) {
      if (digits == 8 && year >= 13'000'000) return valid({year / 10000, year / 100 % 100, year % 100});
      if (digits == 4) {
        if (take("/")) return month_and_day(year, "/", "");
        if (take(".")) return month_and_day(year, ".", "");
        if (take("年")) return month_and_day(year, "月", "日");
      }
      if (digits > 4) return std::nullopt;  // More likely a count of days or a code than a year.
    }
    if (digits < 4 || digits > 7 || year > 5'000'000) return std::nullopt;
    CivilDate date{negative ? -year : year, 1, 1};
    if (at_end()) return date;
    if (!take("-")) return std::nullopt;
    date.month = number(2);
    if (!at_end()) date.day = take("-") ? number(2) : -1;
    return valid(date);
  }

  std::optional<Moment> time_of_day() {
    std::optional<std::array<int, 3>> parts = rest_.size() >= 8 ? three_pairs(rest_.data(), ':') : std::nullopt;
    bool has_seconds = parts.has_value();
    if (parts) {
      rest_.remove_prefix(8);
    } else {
      parts = {number(2), 0, 0};
      if (take(":")) (*parts)[1] = number(2);
      has_seconds = take(":");
      if (has_seconds) (*parts)[2] = number(2);
    }
    const auto [hour, minute, second] = *parts;
    if ((hour | minute | second) < 0 || hour > 23 || minute > 59 || second > 59) return std::nullopt;
    Moment time{(3600 * hour) + (60 * minute) + second, 0};
    if (has_seconds && take(".")) {
      const std::size_t before = rest_.size();
      time.nanos = std::max(0, number(9));
      time.nanos *= static_cast<std::int64_t>(powers_of_ten[9 - (before - rest_.size())]);
      while (number(9) >= 0) {
      }
    }
    return time;
  }

  /// The rest of the text as a zone.
  std::optional<int> offset(std::int64_t wall_seconds) {
    rest_ = without_blanks(rest_);
    std::string_view after = rest_;
    if (const std::optional<int> offset = take_zone_offset(after); offset && after.empty()) return offset;
    const std::optional<TimeZone> zone = TimeZone::find(rest_);
    return zone ? std::optional(zone->offset_of_wall_time(wall_seconds)) : std::nullopt;
  }

 private:
  static std::optional<CivilDate> valid(CivilDate date) { return date.is_valid() ? std::optional(date) : std::nullopt; }

  bool take(std::string_view expected) {
    if (!rest_.starts_with(expected)) return false;
    rest_.remove_prefix(expected.size());
    return true;
  }

  /// Negative if there is no digit.
  int number(std::size_t most_digits) {
    int value = 0;
    std::size_t count = 0;
    for (; count < std::min(most_digits, rest_.size()) && is_digit(rest_[count]); ++count) {
      value = (10 * value) + (rest_[count] - '0');
    }
    rest_.remove_prefix(count);
    return count == 0 ? -1 : value;
  }

  std::optional<CivilDate> month_and_day(int year, std::string_view after_month, std::string_view after_day) {
    const int month = number(2);
    const int day = take(after_month) ? number(2) : -1;
    return take(after_day) ? valid({year, month, day}) : std::nullopt;
  }

  std::string_view rest_;
};

}  // namespace

[[gnu::flatten]] std::optional<std::int32_t> parse_date(std::string_view text, DateSpellings spellings) {
  Scanner scanner(text);
  const std::optional<CivilDate> date = scanner.date(spellings);
  if (!date || !(scanner.at_end() || scanner.take_time_mark())) return std::nullopt;
  return static_cast<std::int32_t>(date->days());
}

[[gnu::flatten]] std::optional<WrittenTime> parse_timestamp(std::string_view text, DateSpellings spellings) {
  Scanner scanner(text);
  const std::optional<CivilDate> date = scanner.date(spellings);
  if (!date) return std::nullopt;
  const std::int64_t midnight = date->days() * seconds_per_day;
  if (scanner.at_end()) return WrittenTime{{midnight, 0}, std::nullopt};
  const std::optional<Moment> time = scanner.take_time_mark() ? scanner.time_of_day() : std::nullopt;
  if (!time) return std::nullopt;
  const Moment wall{midnight + time->seconds, time->nanos};
  if (scanner.at_end()) return WrittenTime{wall, std::nullopt};
  const std::optional<int> offset = scanner.offset(wall.seconds);
  if (!offset) return std::nullopt;
  return WrittenTime{wall, offset};
}

std::optional<Moment> parse_time_of_day(std::string_view text) {
  Scanner scanner(text);
  const std::optional<Moment> time = scanner.time_of_day();
  return scanner.at_end() && text.find(':') != std::string_view::npos ? time : std::nullopt;
}

char* print_date(char* out, std::int64_t days) {
  const CivilDate date = CivilDate::of(days);
  if (date.year < 0 || date.year > 9999) *out++ = date.year < 0 ? '-' : '+';
  const auto year = static_cast<unsigned>(std::abs(date.year));
  if (year > 9999) out = print_unsigned(out, year / 10000);
  *out++ = static_cast<char>('0' + (year / 1000 % 10));
  *out++ = static_cast<char>('0' + (year / 100 % 10));
  return print_three_pairs(out, year % 100, date.month, date.day, '-');
}

char* print_time_of_day(char* out, Moment time, Fraction fraction) {
  const auto seconds = static_cast<std::uint32_t>(floor_remainder(time.seconds, seconds_per_day));
  out = print_three_pairs(out, seconds / 3600, seconds / 60 % 60, seconds % 60, ':');
  if (time.nanos == 0) return out;
  *out++ = '.';
  *out++ = static_cast<char>('0' + (time.nanos / 100'000'000));
  out = print_digits(out, time.nanos % 100'000'000, 8);
  if (fraction == Fraction::shortest) {
    while (out[-1] == '0') --out;
    return out;
  }
  if (time.nanos % 1'000'000 == 0) return out - 6;
  return time.nanos % 1000 == 0 ? out - 3 : out;
}

char* print_timestamp(char* out, Moment time, Fraction fraction) {
  out = print_date(out, floor_divide(time.seconds, seconds_per_day));
  *out++ = ' ';
  return print_time_of_day(out, time, fraction);
}

}  // namespace millrace
