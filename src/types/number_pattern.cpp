#include "types/number_pattern.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/diagnostic.h"
#include "types/calendar.h"
#include "types/number_text.h"

namespace millrace {
namespace {

constexpr std::string_view digit_marks = "#0,.";

std::string_view take_while_any(std::string_view& text, std::string_view bytes) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(bytes));
  text.remove_prefix(taken.size());
  return taken;
}

int count_of(std::string_view text, char byte) { return static_cast<int>(std::ranges::count(text, byte)); }

}  // namespace

/// A number without its sign: 0.`text` times 10 to the power of `point`. Zero has no digits.
struct NumberPattern::Digits {
  std::string text;
  int point = 0;

  /// From `1.25e+03`.
  static Digits of_scientific(const std::string& written) {
    const std::size_t mark = written.find('e');
    Digits digits{written.substr(0, mark), std::stoi(written.substr(mark + 1)) + 1};
    std::erase(digits.text, '.');
    return digits.trimmed();
  }

  Digits trimmed() const {
    const std::size_t first = text.find_first_not_of('0');
    if (first == std::string::npos) return {};
    return {text.substr(first, text.find_last_not_of('0') + 1 - first), point - static_cast<int>(first)};
  }

  char at(int index) const { return index >= 0 && index < std::ssize(text) ? text[index] : '0'; }
  bool is_half_after(int count) const { return count + 1 == std::ssize(text) && at(count) == '5'; }

  Digits rounded(int count) const {
    if (count >= std::ssize(text)) return *this;
    if (count < 0) return {};
    Digits kept{"0" + text.substr(0, count), point + 1};
    if (is_half_after(count) ? (at(count - 1) & 1) != 0 : at(count) >= '5') {
      kept.text.resize(kept.text.find_last_not_of('9') + 1);
      ++kept.text.back();
    }
    return kept.trimmed();
  }
};

NumberPattern::NumberPattern(std::string_view pattern, std::string_view locale) : symbols_(NumberSymbols::of(locale)) {
  std::string_view rest = pattern;
  positive_.prefix = take_affix(rest, true);
  read_digit_marks(take_while_any(rest, digit_marks), pattern);
  if (rest.starts_with("E0")) {
    rest.remove_prefix(1);
    exponent_digits_ = static_cast<int>(take_while_any(rest, "0").size());
  }
  positive_.suffix = take_affix(rest, false);
  negative_ = {"-" + positive_.prefix, positive_.suffix};
  if (rest.size() <= 1) return;
  rest.remove_prefix(1);
  Affixes own{.prefix = take_affix(rest, true)};
  take_while_any(rest, exponent_digits_ > 0 ? "#0,.E" : digit_marks);
  own.suffix = take_affix(rest, false);
  if (own.prefix != positive_.prefix || own.suffix != positive_.suffix) negative_ = std::move(own);
}

std::string NumberPattern::take_affix(std::string_view& pattern, bool before_digits) {
  std::string affix;
  for (bool quoted = false; !pattern.empty(); pattern.remove_prefix(1)) {
    const char byte = pattern.front();
    if (pattern.starts_with("''")) {
      affix += byte;
      pattern.remove_prefix(1);
    } else if (byte == '\'') {
      quoted = !quoted;
    } else if (!quoted && (byte == ';' || (before_digits && digit_marks.find(byte) != std::string_view::npos))) {
      break;
    } else {
      if (!quoted && byte == '%') power_ = 2;
      if (!quoted && pattern.starts_with("‰")) power_ = 3;
      affix += byte;
    }
  }
  return affix;
}

void NumberPattern::read_digit_marks(std::string_view marks, std::string_view pattern) {
  const std::size_t point = std::min(marks.find('.'), marks.size());
  const std::string_view whole = marks.substr(0, point);
  const std::string_view fraction = marks.substr(std::min(point + 1, marks.size()));
  if (fraction.find_first_of(".,") != std::string_view::npos || whole.ends_with(',')) {
    throw Error("bad-pattern", "the number pattern `{}` is malformed", pattern)
        .hint("write it with `,` for groups and `.` for the point, as in #,##0.00; a locale changes them in the data");
  }
  least_whole_ = count_of(whole, '0');
  most_whole_ = least_whole_ + count_of(whole, '#');
  least_fraction_ = count_of(fraction, '0');
  most_fraction_ = static_cast<int>(fraction.size());
  if (const std::size_t comma = whole.rfind(','); comma != std::string_view::npos) {
    group_ = static_cast<int>(whole.size() - comma - 1);
  }
  const bool has_point = point < marks.size();
  always_point_ = has_point && (fraction.empty() || whole.empty());
  // Java reads `#.##` as `0.##` and `.##` as `.0#`.
  if (has_point && least_whole_ + least_fraction_ == 0) ++(whole.empty() ? least_fraction_ : least_whole_);
  if (marks.empty()) most_fraction_ = pattern.empty() ? 340 : 0;
}

std::optional<NumberPattern::Digits> NumberPattern::parse_digits(std::string_view text) const {
  Digits digits;
  bool in_fraction = false;
  const bool groups_by_space = symbols_.grouping == "\u00A0" || symbols_.grouping == "\u202F";
  while (!text.empty()) {
    std::size_t length = 1;
    if (is_digit(text.front())) {
      digits.text += text.front();
      digits.point += in_fraction ? 0 : 1;
    } else if (!in_fraction && text.starts_with(symbols_.point)) {
      in_fraction = true;
      length = symbols_.point.size();
    } else if (!in_fraction && text.starts_with(symbols_.grouping)) {
      length = symbols_.grouping.size();
    } else if (in_fraction || !groups_by_space || text.front() != ' ') {
      break;
    }
    text.remove_prefix(length);
  }
  if (digits.text.empty()) return std::nullopt;
  if (text.starts_with('E')) {
    std::int16_t exponent = 0;
    text.remove_prefix(text.starts_with("E+") ? 2 : 1);
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), exponent);
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    digits.point += exponent;
  } else if (!text.empty()) {
    return std::nullopt;
  }
  digits.point -= power_;
  return digits;
}

std::optional<std::string> NumberPattern::parse(std::string_view text) const {
  for (const Affixes* affixes : {&negative_, &positive_}) {
    const std::size_t length = affixes->prefix.size() + affixes->suffix.size();
    if (text.size() <= length || !text.starts_with(affixes->prefix) || !text.ends_with(affixes->suffix)) continue;
    const std::optional<Digits> digits =
        parse_digits(without_blanks(text.substr(affixes->prefix.size(), text.size() - length)));
    if (!digits) continue;
    std::string plain = affixes == &negative_ ? "-0" : "0";
    for (int index = std::min(0, digits->point);
         index < std::max<std::int64_t>(digits->point, std::ssize(digits->text)); ++index) {
      if (index == digits->point) plain += '.';
      plain += digits->at(index);
    }
    return plain;
  }
  return std::nullopt;
}

int NumberPattern::digits_shown(const Digits& digits) const {
  return exponent_digits_ > 0 ? most_whole_ + most_fraction_ : digits.point + most_fraction_;
}

std::string NumberPattern::print(double value) const {
  if (std::isnan(value)) return "NaN";
  const double size = std::abs(value) * static_cast<double>(powers_of_ten[power_]);
  const Affixes& affixes = std::signbit(value) ? negative_ : positive_;
  if (std::isinf(size)) return affixes.prefix + "∞" + affixes.suffix;
  std::string shortest(number_text_room, '\0');
  char* const begin = shortest.data();
  shortest.resize(std::to_chars(begin, begin + number_text_room, size, std::chars_format::scientific).ptr - begin);
  Digits digits = Digits::of_scientific(shortest);
  // What prints as a half is seldom one exactly: 0.15 is just below, and 0.45 just above.
  if (digits.is_half_after(digits_shown(digits))) digits = Digits::of_scientific(fmt::format("{:.50e}", size));
  return print(std::move(digits), std::signbit(value));
}

std::string NumberPattern::print(Int128 value, int scale) const {
  Digits digits{fmt::format("{}", magnitude_of(value))};
  digits.point = static_cast<int>(digits.text.size()) - scale + power_;
  return print(digits.trimmed(), value < 0);
}

std::string NumberPattern::print(Digits digits, bool negative) const {
  digits = digits.rounded(digits_shown(digits));
  const Affixes& affixes = negative ? negative_ : positive_;
  if (exponent_digits_ == 0) return affixes.prefix + lay_out(digits, least_whole_, least_fraction_) + affixes.suffix;
  const bool in_steps = most_whole_ > 1 && most_whole_ > least_whole_;
  int exponent = in_steps ? static_cast<int>(floor_divide(digits.point - 1, most_whole_)) * most_whole_
                          : digits.point - least_whole_;
  if (digits.text.empty()) exponent = 0;
  digits.point -= exponent;
  const int least_whole = in_steps ? 1 : least_whole_;
  const int least_fraction = least_whole_ + least_fraction_ - std::max(digits.point, least_whole);
  return fmt::format("{}{}E{}{:0{}}{}", affixes.prefix, lay_out(digits, least_whole, least_fraction),
                     exponent < 0 ? "-" : "", std::abs(exponent), exponent_digits_, affixes.suffix);
}

std::string NumberPattern::lay_out(const Digits& digits, int least_whole, int least_fraction) const {
  std::string text;
  for (int place = std::max(digits.point, least_whole); place > 0; --place) {
    text += digits.at(digits.point - place);
    if (group_ > 0 && place > 1 && (place - 1) % group_ == 0) text += symbols_.grouping;
  }
  const int fraction = std::max(least_fraction, static_cast<int>(digits.text.size()) - digits.point);
  if (text.empty() && fraction <= 0) text = "0";
  if (fraction > 0 || always_point_) text += symbols_.point;
  for (int place = 0; place < fraction; ++place) text += digits.at(digits.point + place);
  return text;
}

}  // namespace millrace
