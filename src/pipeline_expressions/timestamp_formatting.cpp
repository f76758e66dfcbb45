#include <algorithm>
#include <array>

#include "base/diagnostic.h"
#include "pipeline_expressions/timestamp.h"

namespace millrace::pipeline_expressions {
namespace {

namespace chrono = std::chrono;

constexpr std::array<std::string_view, 12> month_names = {"January",   "February", "March",    "April",
                                                          "May",       "June",     "July",     "August",
                                                          "September", "October",  "November", "December"};
constexpr std::array<std::string_view, 7> day_names = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                                       "Thursday", "Friday", "Saturday"};

struct StandardFormat {
  std::string_view letters;
  std::string_view custom;
};

constexpr auto standard_formats = std::to_array<StandardFormat>({
    {"oO", "yyyy-MM-ddTHH:mm:ss.fffffffK"},
    {"s", "yyyy-MM-ddTHH:mm:ss"},
    {"u", "yyyy-MM-dd HH:mm:ssZ"},
    {"rR", "ddd, dd MMM yyyy HH:mm:ss 'GMT'"},
    {"mM", "MMMM d"},
    {"yY", "MMMM yyyy"},
    {"d", "M/d/yyyy"},
    {"D", "dddd, MMMM d, yyyy"},
    {"t", "h:mm tt"},
    {"T", "h:mm:ss tt"},
    {"g", "M/d/yyyy h:mm tt"},
    {"G", "M/d/yyyy h:mm:ss tt"},
    {"f", "dddd, MMMM d, yyyy h:mm tt"},
    {"FU", "dddd, MMMM d, yyyy h:mm:ss tt"},
});

std::string_view custom_format_for(std::string_view format) {
  if (format.empty()) format = "G";
  if (format.size() > 1) return format;
  for (const StandardFormat& standard : standard_formats) {
    if (standard.letters.find(format) != std::string_view::npos) return standard.custom;
  }
  throw Error("bad-format", "`{}` is not a standard date format", format)
      .hint("for that field alone, write `%{}`", format);
}

std::string padded(std::int64_t number, std::size_t width) { return fmt::format("{:0{}}", number, width); }

std::string number_or_name(unsigned number, std::string_view name, std::size_t count) {
  return count <= 2 ? padded(number, count) : std::string(count == 3 ? name.substr(0, 3) : name);
}

std::string fraction_digits(Ticks fraction, std::size_t count) {
  const std::string digits = padded(fraction.count(), 7);
  if (count > digits.size()) throw Error("bad-format", "a date format has at most {} fraction digits", digits.size());
  return digits.substr(0, count);
}

/// What `count` of `letter` in a row stand for.
std::string field(const Timestamp& timestamp, char letter, std::size_t count) {
  const chrono::year_month_day date = timestamp.date();
  const chrono::hh_mm_ss time(timestamp.time - timestamp.day());
  const std::int64_t hour = time.hours().count();
  const std::size_t width = std::min<std::size_t>(count, 2);
  const auto month = static_cast<unsigned>(date.month());
  switch (letter) {
    case 'y':
      return padded(static_cast<int>(date.year()) % (count <= 2 ? 100 : 10'000), count);
    case 'M':
      return number_or_name(month, month_names.at(month - 1), count);
    case 'd':
      return number_or_name(static_cast<unsigned>(date.day()),
                            day_names.at(chrono::weekday(timestamp.day()).c_encoding()), count);
    case 'H':
      return padded(hour, width);
    case 'h':
      return padded(((hour + 11) % 12) + 1, width);
    case 'm':
      return padded(time.minutes().count(), width);
    case 's':
      return padded(time.seconds().count(), width);
    case 'f':
      return fraction_digits(time.subseconds(), count);
    case 'F': {
      const std::string digits = fraction_digits(time.subseconds(), count);
      return digits.substr(0, digits.find_last_not_of('0') + 1);
    }
    case 't':
      return {hour < 12 ? "AM" : "PM", width};
    case 'K':
      return timestamp.is_utc ? "Z" : "";
    case 'z':
      return count > 2 ? "+00:00" : "+" + padded(0, count);
    case 'g':
      return "A.D.";
    default:
      return std::string(count, letter);
  }
}

}  // namespace

std::string format_timestamp(const Timestamp& timestamp, std::string_view format) {
  const std::string_view custom = custom_format_for(format);
  std::string text;
  char open_quote = '\0';
  for (std::size_t at = 0; at < custom.size(); ++at) {
    const char symbol = custom[at];
    if (symbol == '\\') {
      if (++at == custom.size()) throw Error("bad-format", "the date format `{}` ends in a backslash", format);
      text += custom[at];
    } else if (open_quote != '\0') {
      if (symbol == open_quote) {
        open_quote = '\0';
      } else {
        text += symbol;
      }
    } else if (symbol == '\'' || symbol == '"') {
      open_quote = symbol;
    } else if (symbol != '%') {
      const std::size_t count = std::min(custom.find_first_not_of(symbol, at), custom.size()) - at;
      const std::string value = field(timestamp, symbol, count);
      if (symbol == 'F' && value.empty() && text.ends_with('.')) text.pop_back();
      text += value;
      at += count - 1;
    }
  }
  if (open_quote != '\0') throw Error("bad-format", "a quote in the date format `{}` is never closed", format);
  return text;
}

}  // namespace millrace::pipeline_expressions
