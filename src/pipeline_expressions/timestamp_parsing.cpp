#include "base/text.h"
#include "pipeline_expressions/timestamp.h"

namespace millrace::pipeline_expressions {
namespace {

namespace chrono = std::chrono;

/// After a mistake it goes on reading zeros, so that callers check once, at the end.
class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(ascii_lower(text)) {}

  bool succeeded() const { return valid_ && rest_.empty(); }
  void require(bool condition) { valid_ = valid_ && condition; }
  std::size_t digits_ahead() const { return std::min(rest_.find_first_not_of("0123456789"), rest_.size()); }
  void skip_spaces() { rest_.erase(0, rest_.find_first_not_of(' ')); }

  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.erase(0, word.size());
    return true;
  }

  int number(std::size_t most_digits) {
    const std::size_t count = std::min(digits_ahead(), most_digits);
    require(count > 0);
    const int value = count > 0 ? std::stoi(rest_.substr(0, count)) : 0;
    rest_.erase(0, count);
    return value;
  }

  Ticks fraction() {
    constexpr std::size_t tick_digits = 7;
    const std::size_t count = digits_ahead();
    require(count > 0);
    std::string digits = rest_.substr(0, count);
    rest_.erase(0, count);
    digits.resize(tick_digits, '0');
    return Ticks(std::stoi(digits));
  }

 private:
  std::string rest_;
  bool valid_ = true;
};

chrono::sys_days read_date(Reader& reader) {
  const auto next_field = [&](std::size_t digits) {
    reader.require((reader.take("-") || reader.take("/")) && (digits < 4 || reader.digits_ahead() == 4));
    return reader.number(digits);
  };
  const bool year_first = reader.digits_ahead() == 4;
  const int first = reader.number(year_first ? 4 : 2);
  const int second = next_field(2);
  const int third = next_field(year_first ? 2 : 4);
  const auto date = year_first ? chrono::year(first) / second / third : chrono::year(third) / first / second;
  reader.require(date.ok());
  return date.ok() ? chrono::sys_days(date) : chrono::sys_days();
}

Ticks read_time(Reader& reader) {
  int hour = reader.number(2);
  reader.require(reader.take(":"));
  const int minute = reader.number(2);
  const int second = reader.take(":") ? reader.number(2) : 0;
  const Ticks fraction = reader.take(".") ? reader.fraction() : Ticks();
  reader.skip_spaces();
  if (const bool afternoon = reader.take("pm"); afternoon || reader.take("am")) {
    reader.require(hour <= 12);
    hour = (hour % 12) + (afternoon ? 12 : 0);
  }
  reader.require(hour < 24 && minute < 60 && second < 60);
  return chrono::hours(hour) + chrono::minutes(minute) + chrono::seconds(second) + fraction;
}

std::optional<chrono::minutes> read_offset(Reader& reader) {
  if (reader.take("z")) return chrono::minutes();
  const bool negative = reader.take("-");
  if (!negative && !reader.take("+")) return std::nullopt;
  const int hours = reader.number(2);
  const int minutes = reader.take(":") || reader.digits_ahead() > 0 ? reader.number(2) : 0;
  reader.require(hours <= 14 && minutes < 60);
  return (chrono::hours(hours) + chrono::minutes(minutes)) * (negative ? -1 : 1);
}

}  // namespace

std::optional<Timestamp> parse_timestamp(std::string_view text) {
  Reader reader(text);
  reader.skip_spaces();
  Timestamp timestamp{read_date(reader)};
  reader.skip_spaces();
  if (reader.take("t") || reader.digits_ahead() > 0) timestamp.time += read_time(reader);
  reader.skip_spaces();
  const auto offset = read_offset(reader);
  timestamp.is_utc = offset.has_value();
  timestamp.time -= offset.value_or(chrono::minutes());
  reader.skip_spaces();
  if (!reader.succeeded() || !timestamp.in_range()) return std::nullopt;
  return timestamp;
}

}  // namespace millrace::pipeline_expressions
