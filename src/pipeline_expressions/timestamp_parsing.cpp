#include <algorithm>

#include "base/text.h"
#include "pipeline_expressions/date_format.h"
#include "types/number_text.h"

namespace millrace::pipeline_expressions {
namespace {

namespace chrono = std::chrono;

/// After a mistake it goes on reading zeros, so that callers check once, at the end.
class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(without_blanks(text)) {}

  bool succeeded() const { return valid_ && rest_.empty(); }
  void require(bool condition) { valid_ = valid_ && condition; }
  std::size_t digits_ahead() const { return std::ranges::find_if_not(rest_, is_digit) - rest_.begin(); }
  bool is_at_time() const { return rest_.substr(digits_ahead()).starts_with(':'); }
  void skip(std::string_view symbols) { rest_.remove_prefix(std::min(rest_.find_first_not_of(symbols), rest_.size())); }

  bool take(std::string_view word) {
    if (!equal_ignoring_case(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  /// The place of the name in its list, from 1; or 0.
  int name(const std::vector<std::string>& full, const std::vector<std::string>& brief) {
    for (const auto* names : {&full, &brief}) {
      const auto found = std::ranges::find_if(*names, [&](const std::string& name) { return take(name); });
      if (found != names->end()) return static_cast<int>(found - names->begin()) + 1;
    }
    return 0;
  }

  int number(std::size_t most_digits, std::size_t fewest_digits = 1) {
    const std::size_t count = std::min({digits_ahead(), most_digits, std::size_t{9}});
    require(count >= fewest_digits);
    int value = 0;
    for (const char digit : rest_.substr(0, count)) value = (10 * value) + (digit - '0');
    rest_.remove_prefix(count);
    return value;
  }

  /// Rounded to a tick.
  Ticks fraction(std::size_t most_digits, std::size_t fewest_digits) {
    const std::size_t count = std::min({digits_ahead(), most_digits, tick_digits + 1});
    const auto tenths =
        static_cast<std::int64_t>(number(count, fewest_digits) * powers_of_ten[tick_digits + 1 - count]);
    if (count > tick_digits) skip("0123456789");
    return Ticks((tenths + 5) / 10);
  }

 private:
  std::string_view rest_;
  bool valid_ = true;
};

/// What a text has said of a time.
struct Fields {
  int year = 1;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  Ticks fraction{};
  int half_day = 0;  ///< 1 for AM and 2 for PM.
  std::optional<chrono::minutes> offset;

  std::optional<Timestamp> timestamp() const {
    const auto date = chrono::year(year) / month / day;
    if (year > 9999 || month > 12 || day > 31 || !date.ok()) return std::nullopt;
    if (hour > (half_day == 1 ? 12 : 23) || minute > 59 || second > 59) return std::nullopt;
    const chrono::hours hours(half_day == 0 ? hour : (hour % 12) + (12 * (half_day - 1)));
    const Ticks time = hours + chrono::minutes(minute) + chrono::seconds(second) + fraction;
    const Timestamp result{chrono::sys_days(date) + time - offset.value_or(chrono::minutes()), offset.has_value()};
    return result.in_range() ? std::optional(result) : std::nullopt;
  }
};

int full_year(int two_digits) { return two_digits + (two_digits < 50 ? 2000 : 1900); }

/// Up to three numbers and month names, in any order that .NET takes.
void read_date(Reader& reader, const Culture& culture, Fields& fields) {
  std::vector<int> small_numbers;
  std::optional<int> year;
  bool year_first = false;
  int month = 0;
  for (int part = 0; part < 3; ++part) {
    Reader next = reader;
    next.skip(" ,./-");
    const std::size_t digits = next.digits_ahead();
    if (digits == 0 && month == 0) {
      month = next.name(culture.names.months, culture.names.short_months);
      if (month == 0) break;
    } else if (digits == 4 && !year) {
      year = next.number(4);
      year_first = part == 0;
    } else if (digits == 0 || digits > 2 || next.is_at_time()) {
      break;
    } else {
      small_numbers.push_back(next.number(2));
    }
    reader = next;
  }
  const std::size_t named = month > 0 ? 1 : 0;
  if (!year && small_numbers.size() + named == 3) {
    year = full_year(small_numbers.back());
    small_numbers.pop_back();
  }
  reader.require(year && small_numbers.size() + named > 0);
  if (!year_first && culture.puts_day_first()) std::ranges::reverse(small_numbers);
  if (month > 0) small_numbers.insert(small_numbers.begin(), month);
  small_numbers.resize(2, 1);
  fields = {year.value_or(1), small_numbers[0], small_numbers[1]};
}

void read_time(Reader& reader, const Culture& culture, Fields& fields) {
  fields.hour = reader.number(2);
  const bool has_minutes = reader.take(":");
  if (has_minutes) fields.minute = reader.number(2);
  if (reader.take(":")) fields.second = reader.number(2);
  if (reader.take(".") || reader.take(",")) fields.fraction = reader.fraction(tick_digits + 1, 1);
  reader.skip(" ");
  fields.half_day = reader.name(culture.names.half_days, culture_named().names.half_days);
  reader.require(has_minutes || fields.half_day > 0);
}

std::optional<chrono::minutes> read_offset(Reader& reader) {
  const bool is_utc = reader.take("z") || reader.take("gmt");
  const bool negative = reader.take("-");
  if (!negative && !reader.take("+")) return is_utc ? std::optional(chrono::minutes()) : std::nullopt;
  const int hours = reader.number(2);
  const int minutes = reader.take(":") || reader.digits_ahead() > 0 ? reader.number(2) : 0;
  reader.require(hours <= 14 && minutes < 60);
  return (chrono::hours(hours) + chrono::minutes(minutes)) * (negative ? -1 : 1);
}

void read_field(Reader& reader, const DateFormat::Part& part, const DateSymbols& names, Fields& fields) {
  const std::size_t count = part.count;
  const auto number = [&] { return reader.number(2, std::min<std::size_t>(count, 2)); };
  switch (part.letter) {
    case 'y':
      fields.year = count <= 2 ? full_year(number()) : reader.number(std::max<std::size_t>(count, 4), count);
      break;
    case 'M':
      fields.month = count <= 2 ? number() : reader.name(names.months, names.short_months);
      break;
    case 'd':
      count <= 2 ? void(fields.day = number()) : reader.require(reader.name(names.weekdays, names.short_weekdays) > 0);
      break;
    case 'H':
    case 'h':
      fields.hour = number();
      break;
    case 'm':
      fields.minute = number();
      break;
    case 's':
      fields.second = number();
      break;
    case 'f':
    case 'F':
      fields.fraction = reader.fraction(count, part.letter == 'f' ? count : 0);
      break;
    case 't':
      fields.half_day = reader.name(names.half_days, {"A", "P"});
      reader.require(fields.half_day > 0);
      break;
    case 'g':
      reader.require(reader.take("A.D."));
      break;
    default:
      fields.offset = read_offset(reader);
      reader.require(part.letter == 'K' || fields.offset);
  }
}

}  // namespace

std::optional<Timestamp> DateFormat::parse(std::string_view text) const {
  Reader reader(text);
  Fields fields;
  for (auto part = parts_.begin(); part != parts_.end(); ++part) {
    if (part->letter != 0) {
      read_field(reader, *part, culture_->names, fields);
    } else {
      const bool may_be_absent = part->literal == "." && part + 1 != parts_.end() && part[1].letter == 'F';
      reader.require(reader.take(part->literal) || may_be_absent);
    }
  }
  return reader.succeeded() ? fields.timestamp() : std::nullopt;
}

std::optional<Timestamp> parse_timestamp(std::string_view text, const Culture& culture) {
  Reader reader(text);
  Fields fields;
  reader.name(culture.names.weekdays, culture.names.short_weekdays);
  read_date(reader, culture, fields);
  reader.skip(" ,");
  if (reader.take("t") || reader.digits_ahead() > 0) read_time(reader, culture, fields);
  reader.skip(" ");
  fields.offset = read_offset(reader);
  return reader.succeeded() ? fields.timestamp() : std::nullopt;
}

std::optional<Timestamp> parse_timestamp(std::string_view text) { return parse_timestamp(text, culture_named()); }

}  // namespace millrace::pipeline_expressions
