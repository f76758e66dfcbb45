#include <algorithm>

#include "base/diagnostic.h"
#include "pipeline_expressions/date_format.h"
#include "pipeline_expressions/utf16.h"

namespace millrace::pipeline_expressions {
namespace {

namespace chrono = std::chrono;

std::string custom_format_for(std::string_view format, const Culture& culture) {
  if (format.size() > 1) return std::string(format);
  switch (format.empty() ? 'G' : format[0]) {
    case 'o':
    case 'O':
      return "yyyy-MM-ddTHH:mm:ss.fffffffK";
    case 's':
      return "yyyy-MM-ddTHH:mm:ss";
    case 'u':
      return "yyyy-MM-dd HH:mm:ssZ";
    case 'r':
    case 'R':
      return "ddd, dd MMM yyyy HH:mm:ss 'GMT'";
    case 'm':
    case 'M':
      return culture.month_day;
    case 'y':
    case 'Y':
      return culture.year_month;
    case 'd':
      return culture.short_date;
    case 'D':
      return culture.long_date;
    case 't':
      return culture.short_time;
    case 'T':
      return culture.long_time;
    case 'g':
      return culture.short_date + " " + culture.short_time;
    case 'G':
      return culture.short_date + " " + culture.long_time;
    case 'f':
      return culture.long_date + " " + culture.short_time;
    case 'F':
    case 'U':
      return culture.long_date + " " + culture.long_time;
    default:
      throw Error("bad-format", "`{}` is not a standard date format", format)
          .hint("for that field alone, write `%{}`", format);
  }
}

std::string padded(std::int64_t number, std::size_t width) { return fmt::format("{:0{}}", number, width); }

std::string field(const Timestamp& timestamp, const DateFormat::Part& part, const DateSymbols& names) {
  const std::size_t count = part.count;
  const chrono::year_month_day date = timestamp.date();
  const chrono::hh_mm_ss time(timestamp.time - timestamp.day());
  const std::int64_t hour = time.hours().count();
  const std::size_t width = std::min<std::size_t>(count, 2);
  const auto month = static_cast<unsigned>(date.month());
  switch (part.letter) {
    case 'y':
      return padded(static_cast<int>(date.year()) % (count <= 2 ? 100 : 10'000), count);
    case 'M':
      return count <= 2 ? padded(month, count) : (count == 3 ? names.short_months : names.months).at(month - 1);
    case 'd':
      if (count <= 2) return padded(static_cast<unsigned>(date.day()), count);
      return (count == 3 ? names.short_weekdays : names.weekdays).at(chrono::weekday(timestamp.day()).c_encoding());
    case 'H':
      return padded(hour, width);
    case 'h':
      return padded(((hour + 11) % 12) + 1, width);
    case 'm':
      return padded(time.minutes().count(), width);
    case 's':
      return padded(time.seconds().count(), width);
    case 'f':
      return padded(time.subseconds().count(), tick_digits).substr(0, count);
    case 'F': {
      const std::string digits = padded(time.subseconds().count(), tick_digits).substr(0, count);
      return digits.substr(0, digits.find_last_not_of('0') + 1);
    }
    case 't':
      return count == 1 ? to_utf8(to_utf16(names.half_days.at(hour / 12)).char32At(0)) : names.half_days.at(hour / 12);
    case 'K':
      return timestamp.is_utc ? "Z" : "";
    case 'z':
      return count > 2 ? "+00:00" : "+" + padded(0, count);
    default:
      return "A.D.";
  }
}

}  // namespace

DateFormat::DateFormat(std::string_view format, const Culture& culture)
    : culture_(format == "r" || format == "R" ? &culture_named() : &culture) {
  const std::string custom = custom_format_for(format, culture);
  char open_quote = '\0';
  for (std::size_t at = 0; at < custom.size(); ++at) {
    const char symbol = custom[at];
    if (symbol == '\\') {
      if (++at == custom.size()) throw Error("bad-format", "the date format `{}` ends in a backslash", format);
      add_literal(custom[at]);
    } else if (open_quote != '\0') {
      symbol == open_quote ? void(open_quote = '\0') : add_literal(symbol);
    } else if (symbol == '\'' || symbol == '"') {
      open_quote = symbol;
    } else if (std::string_view("yMdHhmsfFtKzg").find(symbol) != std::string_view::npos) {
      const std::size_t count = std::min(custom.find_first_not_of(symbol, at), custom.size()) - at;
      if ((symbol == 'f' || symbol == 'F') && count > tick_digits) {
        throw Error("bad-format", "a date format has at most {} fraction digits", tick_digits);
      }
      parts_.push_back({symbol, count});
      at += count - 1;
    } else if (symbol != '%') {
      add_literal(symbol == '/' ? culture.date_separator() : symbol);
    }
  }
  if (open_quote != '\0') throw Error("bad-format", "a quote in the date format `{}` is never closed", format);
}

void DateFormat::add_literal(char symbol) {
  if (parts_.empty() || parts_.back().letter != 0) parts_.emplace_back();
  parts_.back().literal += symbol;
}

std::string DateFormat::print(const Timestamp& timestamp) const {
  std::string text;
  for (const Part& part : parts_) {
    const std::string value = part.letter == 0 ? part.literal : field(timestamp, part, culture_->names);
    if (part.letter == 'F' && value.empty() && text.ends_with('.')) text.pop_back();
    text += value;
  }
  return text;
}

std::string format_timestamp(const Timestamp& timestamp, std::string_view format) {
  return DateFormat(format, culture_named()).print(timestamp);
}

}  // namespace millrace::pipeline_expressions
