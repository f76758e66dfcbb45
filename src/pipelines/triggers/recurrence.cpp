#include "pipelines/triggers/recurrence.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "pipeline_expressions/time_zones.h"
#include "pipeline_expressions/value.h"
#include "pipelines/settings.h"

namespace millrace {
namespace {

namespace chrono = std::chrono;

/// A schedule that has not fired in this many periods never will, such as one for 30 February.
constexpr std::int64_t most_empty_periods = 5000;

std::set<std::int64_t> numbers_in(const Json& schedule, const char* name, std::int64_t least, std::int64_t most) {
  std::set<std::int64_t> numbers;
  for (const Json& number : property(schedule, name))
    numbers.insert(count_property({{name, number}}, name, 0, least, most));
  return numbers;
}

chrono::weekday weekday_named(const Json& name) {
  static constexpr auto names =
      std::to_array<std::string_view>({"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"});
  const std::string text = pipeline_expressions::to_text(name);
  const auto* found = std::ranges::find(names, ascii_lower(text));
  if (found == names.end()) throw Error("bad-option", "`{}` is not a day of the week", abbreviated(text));
  return chrono::weekday(static_cast<unsigned>(found - names.begin()));
}

TimeZone zone_named(const std::string& name) {
  if (name.empty()) return {};
  return name.find('/') == std::string::npos ? pipeline_expressions::windows_time_zone(name) : TimeZone::named(name);
}

bool has_offset(const Json& settings, std::string_view name) {
  const auto time = pipeline_expressions::parse_timestamp(text_property(settings, name));
  return !time || time->is_utc;
}

Instant start_of_period(Instant time, Frequency frequency) {
  const auto day = chrono::floor<chrono::days>(time);
  if (frequency == Frequency::minute) return chrono::floor<chrono::minutes>(time);
  if (frequency == Frequency::hour) return chrono::floor<chrono::hours>(time);
  if (frequency == Frequency::week) return day - (chrono::weekday(day) - chrono::Sunday);
  return frequency == Frequency::day ? day : day - (chrono::year_month_day(day).day() - chrono::day(1));
}

bool allows(const std::set<std::int64_t>& listed, std::int64_t value) {
  return listed.empty() || listed.contains(value);
}

}  // namespace

Recurrence::Recurrence(const Json& settings)
    : zone_(zone_named(text_property(settings, "timeZone"))),
      cadence_(Cadence::from_json(settings)),
      start_(has_offset(settings, "startTime") ? cadence_.start : to_utc(cadence_.start)),
      end_(has_offset(settings, "endTime") ? end_time_of(settings) : to_utc(end_time_of(settings))) {
  if (has_offset(settings, "startTime")) cadence_.start = to_wall(start_);
  const Json& schedule = property(settings, "schedule");
  minutes_ = numbers_in(schedule, "minutes", 0, 59);
  hours_ = numbers_in(schedule, "hours", 0, 23);
  if (cadence_.frequency == Frequency::week) {
    for (const Json& name : property(schedule, "weekDays")) weekdays_.push_back({weekday_named(name)});
  } else if (cadence_.frequency == Frequency::month) {
    month_days_ = numbers_in(schedule, "monthDays", -31, 31);
    for (const Json& entry : property(schedule, "monthlyOccurrences")) {
      weekdays_.push_back({weekday_named(property(entry, "day")), count_property(entry, "occurrence", 0, -5, 5)});
    }
  }
}

/// A time that daylight saving skips comes an hour later; one that it repeats comes the first time.
Instant Recurrence::to_utc(Instant wall) const {
  const std::int64_t seconds = chrono::floor<chrono::seconds>(wall).time_since_epoch().count();
  return wall - chrono::seconds(zone_.offset_of_wall_time(seconds));
}

Instant Recurrence::to_wall(Instant utc) const { return pipeline_expressions::to_wall_time({utc}, zone_).time; }

bool Recurrence::includes(chrono::sys_days day) const {
  if (cadence_.frequency == Frequency::day) return true;
  const chrono::year_month_day date(day);
  const std::int64_t number = static_cast<unsigned>(date.day());
  const std::int64_t last = static_cast<unsigned>((date.year() / date.month() / chrono::last).day());
  if (month_days_.empty() && weekdays_.empty()) {
    const auto first = chrono::floor<chrono::days>(cadence_.start);
    if (cadence_.frequency == Frequency::week) return chrono::weekday(day) == chrono::weekday(first);
    return number == std::min<std::int64_t>(last, static_cast<unsigned>(chrono::year_month_day(first).day()));
  }
  return month_days_.contains(number) || month_days_.contains(number - last - 1) ||
         std::ranges::any_of(weekdays_, [&](const WeekdayInMonth& wanted) {
           return wanted.day == chrono::weekday(day) &&
                  (wanted.occurrence == 0 || wanted.occurrence == (number + 6) / 7 ||
                   -wanted.occurrence == (last - number + 7) / 7);
         });
}

std::vector<Duration> Recurrence::times_of_day() const {
  const Duration start = cadence_.start - chrono::floor<chrono::days>(cadence_.start);
  if (hours_.empty() && minutes_.empty()) return {start};
  const bool is_every_minute = cadence_.frequency == Frequency::minute;
  const std::int64_t start_minute = chrono::floor<chrono::minutes>(start).count() % 60;
  std::vector<Duration> times;
  for (std::int64_t minute = 0; minute < 24 * 60; ++minute) {
    const bool is_listed =
        minutes_.empty() ? is_every_minute || minute % 60 == start_minute : minutes_.contains(minute % 60);
    if (is_listed && allows(hours_, minute / 60)) times.emplace_back(chrono::minutes(minute));
  }
  return times;
}

std::vector<Instant> Recurrence::wall_times_in(Instant period) const {
  const Instant end = Cadence{period, cadence_.frequency}.at(1);
  const std::vector<Duration> of_day = times_of_day();
  std::vector<Instant> times;
  for (auto day = chrono::floor<chrono::days>(period); day < end; ++day) {
    if (cadence_.frequency >= Frequency::day && !includes(day)) continue;
    for (const Duration time : of_day) {
      if (day + time >= period && day + time < end) times.push_back(day + time);
    }
  }
  return times;
}

std::optional<Instant> Recurrence::next_on_the_wall(Instant time) const {
  const Cadence periods{start_of_period(cadence_.start, cadence_.frequency), cadence_.frequency, cadence_.interval};
  const std::int64_t first = std::max<std::int64_t>(0, periods.index_at(to_wall(time)) - 1);
  for (std::int64_t index = first; index < first + most_empty_periods && periods.at(index) < end_of_time; ++index) {
    std::optional<Instant> next;
    for (const Instant wall : wall_times_in(periods.at(index))) {
      const Instant utc = to_utc(wall);
      if (utc > time && utc >= start_) next = std::min(utc, next.value_or(utc));
    }
    if (next) return next;
  }
  return std::nullopt;
}

std::optional<Instant> Recurrence::next_after(Instant time) const {
  // Daylight saving does not shift what counts minutes or hours.
  const bool is_even = cadence_.frequency < Frequency::day && hours_.empty() && minutes_.empty();
  const Cadence even{start_, cadence_.frequency, cadence_.interval};
  const std::optional<Instant> next = is_even ? even.at(even.index_at(time) + 1) : next_on_the_wall(time);
  return next && *next <= end_ ? next : std::nullopt;
}

}  // namespace millrace
