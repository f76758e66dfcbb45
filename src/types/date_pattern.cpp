#include "types/date_pattern.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "base/diagnostic.h"
#include "base/text.h"
#include "types/number_text.h"
#include "types/time_zone.h"

namespace millrace {
namespace {

constexpr int unset = INT32_MIN;

bool is_letter(char byte) { return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z'); }

/// Takes the longest of the names that the text starts with, and gives its index.
int take_name(std::string_view& text, const std::vector<std::string>& names) {
  int found = unset;
  std::size_t length = 0;
  for (int index = 0; index < std::ssize(names); ++index) {
    const std::string& name = names[index];
    if (name.size() > length && equal_ignoring_case(text.substr(0, name.size()), name)) {
      found = index;
      length = name.size();
    }
  }
  text.remove_prefix(length);
  return found;
}

int take_name(std::string_view& text, const std::vector<std::string>& full, const std::vector<std::string>& brief) {
  const int found = take_name(text, full);
  return found == unset ? take_name(text, brief) : found;
}

std::optional<int> take_zone(std::string_view& text) {
  if (const std::optional<int> offset = take_zone_offset(text)) return offset;
  static const std::vector<std::string> names =
      split_text("PST PDT MST MDT CST CDT EST EDT AKST AKDT HST BST CET CEST EET EEST JST KST AEST AEDT IST", ' ');
  static constexpr std::array minutes{-480, -420, -420, -360, -360, -300, -300, -240, -540, -480, -600,
                                      60,   60,   120,  120,  180,  540,  540,  600,  660,  330};
  const int found = take_name(text, names);
  return found == unset ? std::nullopt : std::optional(60 * minutes.at(found));
}

char* print_padded(char* out, std::int64_t value, int width) {
  if (width == 2 && value < 100) {
    *out++ = static_cast<char>('0' + (value / 10));
    *out++ = static_cast<char>('0' + (value % 10));
    return out;
  }
  if (width > 8) out = std::fill_n(out, width - 8, '0');
  width = std::min(width, 8);
  return value < powers_of_ten[width] ? print_digits(out, value, width) : print_unsigned(out, value);
}

char* print_year(char* out, int year, int width) {
  const int of_era = year > 0 ? year : 1 - year;
  return print_padded(out, width == 2 ? of_era % 100 : of_era, width);
}

char* print_text(char* out, std::string_view text) {
  for (const char byte : text) *out++ = byte;
  return out;
}

int this_year() {
  const auto today = std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now());
  return CivilDate::of(today.time_since_epoch().count()).year;
}

}  // namespace

struct DatePattern::Fields {
  int era = 1;
  int year = 1970;
  int month = unset;
  int day = unset;
  int day_of_year = unset;
  int week_of_year = unset;
  int week_of_month = unset;
  int weekday_in_month = unset;
  int weekday = unset;
  int hour = unset;
  int half_day_hour = 0;
  int half_day = 0;
  int minute = 0;
  int second = 0;
  std::int64_t nanos = 0;
  std::optional<int> offset;
};

bool DatePattern::Part::is_number() const {
  if (letter == 'M' || letter == 'L') return width < 3;
  return letter != 0 && letter != 'G' && letter != 'E' && letter != 'a' && letter != 'z' && letter != 'Z' &&
         letter != 'X';
}

DatePattern::DatePattern(std::string_view pattern, std::string_view locale)
    : symbols_(DateSymbols::of(locale)), earliest_short_year_(this_year() - 80) {
  bool quoted = false;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char byte = pattern[at];
    if (pattern.substr(at).starts_with("''")) {
      add_literal(pattern[at++]);
    } else if (byte == '\'') {
      quoted = !quoted;
    } else if (quoted || !is_letter(byte)) {
      add_literal(byte);
    } else if (std::string_view("GyYMLwWDdFEuaHkKhmsSzZX").find(byte) == std::string_view::npos) {
      throw Error("bad-pattern", "`{}` means nothing in the date pattern `{}`", byte, pattern)
          .hint("put letters that stand for themselves in quotes, as in yyyy-MM-dd'T'HH:mm:ss");
    } else if (at > 0 && pattern[at - 1] == byte) {
      ++parts_.back().width;
    } else {
      parts_.push_back({.letter = byte, .width = 1});
    }
  }
  if (quoted) throw Error("bad-pattern", "a quote is left open in the date pattern `{}`", pattern);
  constexpr int longest_name = 96;
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    Part& part = parts_[index];
    part.abuts = index + 1 < parts_.size() && parts_[index + 1].is_number();
    room_ += part.width + static_cast<int>(part.literal.size());
    if (part.letter != 0) room_ += part.is_number() ? 12 : longest_name;
  }
  find_slots();
}

void DatePattern::find_slots() {
  constexpr std::array widths{4, 2, 2, 2, 2, 2, 3};
  for (const Part& part : parts_) {
    outline_ += part.literal;
    if (part.letter == 0) continue;
    const std::size_t field = std::string_view("yMdHmsS").find(part.letter);
    if (field == std::string_view::npos || part.width != widths.at(field)) return slots_.clear();
    slots_.push_back({field, outline_.size(), outline_.size() + part.width});
    outline_.append(part.width, '0');
  }
  // A digit among the literals would run on from a number.
  const auto has_digit = [](const Part& part) { return std::ranges::any_of(part.literal, is_digit); };
  if (std::ranges::any_of(parts_, has_digit)) slots_.clear();
}

void DatePattern::add_literal(char byte) {
  if (parts_.empty() || parts_.back().letter != 0) parts_.emplace_back();
  parts_.back().literal += byte;
}

std::int64_t DatePattern::first_week_start(std::int64_t first_day) const {
  const std::int64_t days_before = floor_remainder(weekday_of(first_day) - symbols_.first_weekday, 7);
  return first_day - days_before + (7 - days_before >= symbols_.days_in_first_week ? 0 : 7);
}

int DatePattern::week_year(std::int64_t days) const {
  int year = CivilDate::of(days).year + 1;
  while (days < first_week_start(CivilDate{year, 1, 1}.days())) --year;
  return year;
}

inline bool DatePattern::parse_part(const Part& part, std::string_view& text, Fields& fields) const {
  if (part.letter == 0) {
    if (text.size() < part.literal.size()) return false;
    for (std::size_t at = 0; at < part.literal.size(); ++at) {
      if (text[at] != part.literal[at]) return false;
    }
    text.remove_prefix(part.literal.size());
    return true;
  }
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  int value = 0;
  std::size_t digits = 0;
  if (part.is_number()) {
    const std::size_t most = std::min<std::size_t>(text.size(), part.abuts ? std::min(part.width, 9) : 9);
    for (; digits < most && is_digit(text[digits]); ++digits) value = (10 * value) + (text[digits] - '0');
    text.remove_prefix(digits);
    if (digits == 0 || (!part.abuts && !text.empty() && is_digit(text[0]))) return false;
  }
  const auto set = [&](int& field, int stored, int lowest, int highest) {
    field = stored;
    return value >= lowest && value <= highest;
  };
  switch (part.letter) {
    case 'y':
    case 'Y':
      if (part.width <= 2 && digits == 2) {
        value = earliest_short_year_ + static_cast<int>(floor_remainder(value - earliest_short_year_, 100));
      }
      return set(fields.year, value, 1, 290'000);
    case 'M':
    case 'L':
      if (part.width >= 3) value = std::max(-1, take_name(text, symbols_.months, symbols_.short_months)) + 1;
      return set(fields.month, value, 1, 12);
    case 'd':
      return set(fields.day, value, 1, 31);
    case 'D':
      return set(fields.day_of_year, value, 1, 366);
    case 'w':
      return set(fields.week_of_year, value, 1, 53);
    case 'W':
      return set(fields.week_of_month, value, 0, 6);
    case 'F':
      return set(fields.weekday_in_month, value, 1, 5);
    case 'u':
      return set(fields.weekday, value % 7, 1, 7);
    case 'H':
      return set(fields.hour, value, 0, 23);
    case 'k':
      return set(fields.hour, value % 24, 1, 24);
    case 'h':
      return set(fields.half_day_hour, value % 12, 1, 12);
    case 'K':
      return set(fields.half_day_hour, value, 0, 11);
    case 'm':
      return set(fields.minute, value, 0, 59);
    case 's':
      return set(fields.second, value, 0, 59);
    case 'S':  // Java counts milliseconds, and so cannot read a longer fraction at all.
      fields.nanos = value * static_cast<std::int64_t>(powers_of_ten[9 - std::max<std::size_t>(digits, 3)]);
      return true;
    case 'E':
      fields.weekday = take_name(text, symbols_.weekdays, symbols_.short_weekdays);
      return fields.weekday != unset;
    case 'a':
      fields.half_day = take_name(text, symbols_.half_days);
      return fields.half_day != unset;
    case 'G':
      fields.era = take_name(text, symbols_.eras);
      return fields.era != unset;
    default:
      fields.offset = take_zone(text);
      return fields.offset.has_value();
  }
}

std::optional<std::int64_t> DatePattern::date_of(const Fields& fields) const {
  const CivilDate date{fields.era == 0 ? 1 - fields.year : fields.year, std::max(1, fields.month),
                       std::max(1, fields.day)};
  if (!date.is_valid()) return std::nullopt;
  std::int64_t days = date.days();
  if (fields.day == unset) {
    const int weekday = fields.weekday == unset ? symbols_.first_weekday : fields.weekday;
    const std::int64_t into_week = floor_remainder(weekday - symbols_.first_weekday, 7);
    const std::int64_t new_year = CivilDate{date.year, 1, 1}.days();
    if (fields.day_of_year != unset) {
      days = new_year + fields.day_of_year - 1;
      if (CivilDate::of(days).year != date.year) return std::nullopt;
    } else if (fields.week_of_year != unset) {
      days = first_week_start(new_year) + (std::int64_t{7} * (fields.week_of_year - 1)) + into_week;
    } else if (fields.week_of_month != unset) {
      days = first_week_start(days) + (std::int64_t{7} * (fields.week_of_month - 1)) + into_week;
    } else if (fields.weekday != unset) {
      days += floor_remainder(weekday - weekday_of(days), 7) +
              (std::int64_t{7} * (std::max(1, fields.weekday_in_month) - 1));
    }
  }
  if (fields.weekday != unset && fields.weekday != weekday_of(days)) return std::nullopt;
  return days;
}

inline std::optional<WrittenTime> DatePattern::parse_by_slots(std::string_view text) const {
  std::array fields{1970, 1, 1, 0, 0, 0, 0};
  bool fits = true;
  std::size_t at = 0;
  for (const Slot& slot : slots_) {
    for (; at < slot.begin; ++at) fits &= text[at] == outline_[at];
    int value = 0;
    for (; at < slot.end; ++at) {
      fits &= is_digit(text[at]);
      value = (10 * value) + (text[at] - '0');
    }
    fields[slot.field] = value;
  }
  for (; at < text.size(); ++at) fits &= text[at] == outline_[at];
  const auto [year, month, day, hour, minute, second, millisecond] = fields;
  const CivilDate date{year, month, day};
  if (!fits || year == 0 || !date.is_valid() || hour > 23 || minute > 59 || second > 59) return parse_by_parts(text);
  const int second_of_day = (3600 * hour) + (60 * minute) + second;
  return WrittenTime{{(date.days() * seconds_per_day) + second_of_day, std::int64_t{1'000'000} * millisecond},
                     std::nullopt};
}

std::optional<WrittenTime> DatePattern::parse(std::string_view text) const {
  return !slots_.empty() && text.size() == outline_.size() ? parse_by_slots(text) : parse_by_parts(text);
}

std::optional<WrittenTime> DatePattern::parse_by_parts(std::string_view text) const {
  Fields fields;
  for (const Part& part : parts_) {
    if (!parse_part(part, text, fields)) return std::nullopt;
  }
  const std::optional<std::int64_t> days = date_of(fields);
  if (!days) return std::nullopt;
  const int hour = fields.hour == unset ? fields.half_day_hour + (12 * fields.half_day) : fields.hour;
  const int second_of_day = (3600 * hour) + (60 * fields.minute) + fields.second;
  return WrittenTime{{(*days * seconds_per_day) + second_of_day, fields.nanos}, fields.offset};
}

char* DatePattern::print_rare_part(char* out, const Part& part, std::int64_t days, int hour) const {
  const CivilDate date = CivilDate::of(days);
  const auto print_week = [&](CivilDate first) {
    return print_padded(out, floor_divide(days - first_week_start(first.days()), 7) + 1, part.width);
  };
  switch (part.letter) {
    case 'Y':
      return print_year(out, week_year(days), part.width);
    case 'w':
      return print_week({week_year(days), 1, 1});
    case 'W':
      return print_week({date.year, date.month, 1});
    case 'D':
      return print_padded(out, day_of_year(days), part.width);
    case 'F':
      return print_padded(out, (date.day + 6) / 7, part.width);
    case 'u':
      return print_padded(out, ((weekday_of(days) + 6) % 7) + 1, part.width);
    case 'k':
      return print_padded(out, hour == 0 ? 24 : hour, part.width);
    case 'h':
      return print_padded(out, ((hour + 11) % 12) + 1, part.width);
    case 'K':
      return print_padded(out, hour % 12, part.width);
    case 'E':
      return print_text(out, (part.width >= 4 ? symbols_.weekdays : symbols_.short_weekdays)[weekday_of(days)]);
    case 'a':
      return print_text(out, symbols_.half_days[hour / 12]);
    case 'G':
      return print_text(out, symbols_.eras[date.year > 0 ? 1 : 0]);
    case 'z':
      return print_text(out, part.width >= 4 ? "Coordinated Universal Time" : "UTC");
    case 'Z':
      return print_text(out, "+0000");
    default:
      return print_text(out, "Z");
  }
}

char* DatePattern::print(char* out, Moment time) const {
  const std::int64_t days = floor_divide(time.seconds, seconds_per_day);
  const auto seconds = static_cast<int>(time.seconds - (days * seconds_per_day));
  const CivilDate date = CivilDate::of(days);
  for (const Part& part : parts_) {
    switch (part.letter) {
      case 0:
        out = print_text(out, part.literal);
        break;
      case 'y':
        out = print_year(out, date.year, part.width);
        break;
      case 'M':
      case 'L':
        out = part.width < 3
                  ? print_padded(out, date.month, part.width)
                  : print_text(out, (part.width > 3 ? symbols_.months : symbols_.short_months)[date.month - 1]);
        break;
      case 'd':
        out = print_padded(out, date.day, part.width);
        break;
      case 'H':
        out = print_padded(out, seconds / 3600, part.width);
        break;
      case 'm':
        out = print_padded(out, seconds / 60 % 60, part.width);
        break;
      case 's':
        out = print_padded(out, seconds % 60, part.width);
        break;
      case 'S':
        out = print_padded(out, time.nanos / 1'000'000, part.width);
        break;
      default:
        out = print_rare_part(out, part, days, seconds / 3600);
    }
  }
  return out;
}

}  // namespace millrace
