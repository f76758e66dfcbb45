#include <algorithm>
#include <array>

#include "base/text.h"
#include "pipeline_expressions/date_format.h"
#include "pipeline_expressions/function.h"
#include "pipeline_expressions/time_zones.h"

namespace millrace::pipeline_expressions {
namespace {

namespace chrono = std::chrono;

/// A fixed length, or a number of calendar months.
struct Unit {
  std::string_view name;
  Ticks length;
  int months = 0;
};

constexpr Unit second{"second", chrono::seconds(1)};
constexpr Unit minute{"minute", chrono::minutes(1)};
constexpr Unit hour{"hour", chrono::hours(1)};
constexpr Unit day{"day", chrono::days(1)};
constexpr std::array units = {second,
                              minute,
                              hour,
                              day,
                              Unit{"week", chrono::weeks(1)},
                              Unit{"month", chrono::months(1), 1},
                              Unit{"year", chrono::years(1), 12}};

const Unit& unit_argument(Arguments& call, std::size_t index) {
  for (const Unit& unit : units) {
    if (equal_ignoring_case(unit.name, call.text(index))) return unit;
  }
  throw call.wrong(index, "Second, Minute, Hour, Day, Week, Month or Year");
}

Timestamp timestamp_argument(Arguments& call) {
  if (const auto timestamp = parse_timestamp(call.text(0))) return *timestamp;
  throw call.wrong(0, "a timestamp such as 2024-03-15T13:30:00Z");
}

Json formatted(const Timestamp& timestamp, Arguments& call, std::size_t format_index) {
  return format_timestamp(timestamp, call.text_or(format_index, "o"));
}

Timestamp shifted(Timestamp timestamp, std::int64_t count, const Unit& unit, int direction = 1) {
  const auto out_of_range = [] { return Error("overflow", "the result is outside the years 1 to 9999"); };
  const std::int64_t longest = (Timestamp::end_day - Timestamp::first_day) / unit.length;
  if (count < -longest || count > longest) throw out_of_range();
  if (unit.months == 0) {
    timestamp.time += direction * count * unit.length;
  } else {
    const chrono::year_month_day date = timestamp.date() + chrono::months(direction * count * unit.months);
    const chrono::sys_days clamped = date.ok() ? chrono::sys_days(date) : date.year() / date.month() / chrono::last;
    timestamp.time += clamped - timestamp.day();
  }
  if (!timestamp.in_range()) throw out_of_range();
  return timestamp;
}

template <const Unit& unit>
Json add(Arguments& call) {
  return formatted(shifted(timestamp_argument(call), call.integer(1), unit), call, 2);
}

template <int direction>
Json shift_timestamp(Arguments& call) {
  return formatted(shifted(timestamp_argument(call), call.integer(1), unit_argument(call, 2), direction), call, 3);
}

template <int direction>
Json shift_now(Arguments& call) {
  return formatted(shifted(call.context().now(), call.integer(0), unit_argument(call, 1), direction), call, 2);
}

template <class Period>
Json start_of(Arguments& call) {
  const Timestamp timestamp = timestamp_argument(call);
  return formatted({chrono::floor<Period>(timestamp.time), timestamp.is_utc}, call, 1);
}

Json start_of_month(Arguments& call) {
  const Timestamp timestamp = timestamp_argument(call);
  return formatted({chrono::sys_days(timestamp.date().year() / timestamp.date().month() / 1), timestamp.is_utc}, call,
                   1);
}

Json day_of_month(Arguments& call) { return static_cast<unsigned>(timestamp_argument(call).date().day()); }
Json day_of_week(Arguments& call) { return chrono::weekday(timestamp_argument(call).day()).c_encoding(); }

Json day_of_year(Arguments& call) {
  const Timestamp timestamp = timestamp_argument(call);
  return (timestamp.day() - chrono::sys_days(timestamp.date().year() / 1 / 1)).count() + 1;
}

Json format_date_time(Arguments& call) {
  return DateFormat(call.text_or(1, "o"), culture_named(call.text_or(2, ""))).print(timestamp_argument(call));
}

bool is_utc(std::string_view zone) { return equal_ignoring_case(zone, "UTC"); }

Json convert_zone(Arguments& call, std::string_view from, std::string_view to, std::size_t format_index) {
  const Timestamp given = timestamp_argument(call);
  const TimeZone source = windows_time_zone(from);
  if (given.is_utc && !is_utc(from)) throw call.wrong(0, fmt::format("a time in {}, with no Z or offset", from));
  const Timestamp utc = from_wall_time(given, source);
  return formatted(is_utc(to) ? utc : to_wall_time(utc, windows_time_zone(to)), call, format_index);
}

Json convert_from_utc(Arguments& call) { return convert_zone(call, "UTC", call.text(1), 2); }
Json convert_to_utc(Arguments& call) { return convert_zone(call, call.text(1), "UTC", 2); }
Json convert_time_zone(Arguments& call) { return convert_zone(call, call.text(1), call.text(2), 3); }

Json ticks(Arguments& call) { return (timestamp_argument(call).time - Timestamp::first_day).count(); }

}  // namespace

std::vector<Function> date_functions() {
  return {
      {"addDays(timestamp, days, format?)", add<day>},
      {"addHours(timestamp, hours, format?)", add<hour>},
      {"addMinutes(timestamp, minutes, format?)", add<minute>},
      {"addSeconds(timestamp, seconds, format?)", add<second>},
      {"addToTime(timestamp, count, unit, format?)", shift_timestamp<1>},
      {"convertFromUtc(timestamp, zone, format?)", convert_from_utc},
      {"convertTimeZone(timestamp, from, to, format?)", convert_time_zone},
      {"convertToUtc(timestamp, zone, format?)", convert_to_utc},
      {"dayOfMonth(timestamp)", day_of_month},
      {"dayOfWeek(timestamp)", day_of_week},
      {"dayOfYear(timestamp)", day_of_year},
      {"formatDateTime(timestamp, format?, locale?)", format_date_time},
      {"getFutureTime(count, unit, format?)", shift_now<1>},
      {"getPastTime(count, unit, format?)", shift_now<-1>},
      {"startOfDay(timestamp, format?)", start_of<chrono::days>},
      {"startOfHour(timestamp, format?)", start_of<chrono::hours>},
      {"startOfMonth(timestamp, format?)", start_of_month},
      {"subtractFromTime(timestamp, count, unit, format?)", shift_timestamp<-1>},
      {"ticks(timestamp)", ticks},
      {"utcNow(format?)", [](Arguments& call) { return formatted(call.context().now(), call, 0); }},
  };
}

}  // namespace millrace::pipeline_expressions
