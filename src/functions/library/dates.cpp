#include <cmath>

#include "functions/binder.h"
#include "functions/library/library.h"
#include "functions/type_rules.h"
#include "types/conversion.h"
#include "types/type_names.h"

namespace millrace {
namespace {

/// For a function of a date, which may be given a timestamp.
Expression bind_on_date(Call& call) {
  call.arguments[0] = converted(call[0], arrow::date32());
  return call.build(call.type);
}

/// For a function of the time on the wall, whose second argument may name the zone.
Expression bind_in_zone(Call& call) {
  if (call.arguments.size() == 2) call.arguments = {call.apply("fromUTC", call.arguments)};
  return call.build(call.type);
}

template <std::int64_t unit, std::int64_t count>
constexpr auto part_of_time = per_slot(
    [](std::int64_t micros) { return static_cast<std::int32_t>(floor_remainder(micros, unit * count) / unit); });

template <std::int64_t milliseconds>
Expression bind_duration(Call& call) {
  return call.apply("multiply", {call[0], long_constant(milliseconds)});
}

template <bool to_wall>
Kernel prepare_zone_shift(const ExpressionNode& call) {
  return [zone = TimeZone::named(value_of<std::string_view>(call.arguments[1]))](const Inputs& inputs) {
    return map_rows(inputs, [&](std::int64_t micros) {
      Moment time = Moment::of(micros, micros_per_second);
      time.seconds += to_wall ? zone.offset_at(time.seconds) : -zone.offset_of_wall_time(time.seconds);
      return ticks_of(time, micros_per_second);
    });
  };
}

bool is_month_end(CivilDate date) { return date.day == days_in_month(date.year, date.month); }

std::optional<std::int32_t> add_months(std::int64_t days, std::int64_t months) {
  constexpr std::int64_t last_month = 12 * std::int64_t{5'000'000};  // A date holds little more.
  const CivilDate date = CivilDate::of(days);
  const std::int64_t month =
      (std::int64_t{12} * date.year) + date.month - 1 + std::clamp(months, -3 * last_month, 3 * last_month);
  if (std::abs(month) > last_month) return std::nullopt;
  CivilDate moved{static_cast<int>(floor_divide(month, 12)), static_cast<int>(floor_remainder(month, 12)) + 1};
  moved.day = std::min(is_month_end(date) ? 31 : date.day, days_in_month(moved.year, moved.month));
  return static_cast<std::int32_t>(moved.days());
}

ArrayPtr move_by_months(const Inputs& inputs) {
  if (inputs.result_type()->id() == arrow::Type::DATE32) {
    return map_rows(inputs, [](std::int32_t days, std::int64_t months) { return add_months(days, months); });
  }
  return map_rows(inputs, [](std::int64_t micros, std::int64_t months) -> std::optional<std::int64_t> {
    const std::optional<std::int32_t> days = add_months(floor_divide(micros, micros_per_day), months);
    if (!days) return std::nullopt;
    const Moment time = Moment::of(floor_remainder(micros, micros_per_day), micros_per_second);
    return ticks_of({(*days * seconds_per_day) + time.seconds, time.nanos}, micros_per_second);
  });
}

Expression bind_add_months(Call& call) {
  if (call.arguments.size() == 3 && call.type->id() == arrow::Type::TIMESTAMP) {
    return call.apply("toUTC",
                      {call.apply("addMonths", {call.apply("fromUTC", {call[0], call[2]}), call[1]}), call[2]});
  }
  return make_call(call.function, {call[0], call[1]}, call.type);
}

double months_between(std::int64_t later, std::int64_t earlier, bool rounds) {
  const CivilDate first = CivilDate::of(floor_divide(later, micros_per_day));
  const CivilDate second = CivilDate::of(floor_divide(earlier, micros_per_day));
  const double months = (12 * (first.year - second.year)) + first.month - second.month;
  if (first.day == second.day || (is_month_end(first) && is_month_end(second))) return months;
  const auto second_of_day = [](std::int64_t micros) {
    return floor_remainder(micros, micros_per_day) / micros_per_second;
  };
  const std::int64_t seconds =
      ((first.day - second.day) * seconds_per_day) + second_of_day(later) - second_of_day(earlier);
  const double exact = months + (static_cast<double>(seconds) / (31 * seconds_per_day));
  return rounds ? std::floor((exact * 1e8) + 0.5) / 1e8 : exact;
}

Expression bind_months_between(Call& call) {
  if (call.arguments.size() == 4) {
    call.arguments = {call.apply("fromUTC", {call[0], call[3]}), call.apply("fromUTC", {call[1], call[3]}), call[2]};
  }
  return call.build(call.type);
}

Expression start_of_run(Call& call) {
  const auto start = std::chrono::floor<std::chrono::milliseconds>(call.binder.scope().flow.start);
  return converted(long_constant(start.time_since_epoch().count()), timestamp_type());
}

constexpr auto functions = std::to_array<Function>({
    {.signature = "currentTimestamp() -> timestamp",
     .doc = "When the run started.",
     .examples = {{{"currentTimestamp() > toDate('2020')", "true"}}},
     .bind = start_of_run},
    {.signature = "currentUTC(zone: string = 'UTC') -> timestamp",
     .doc = "When the run started, taking the clock to be in `zone`.",
     .examples = {{{"currentUTC() == currentTimestamp()", "true"}}},
     .bind = [](Call& call) { return call.apply("toUTC", {start_of_run(call), call[0]}); }},
    {.signature = "currentDate(zone: string = 'UTC') -> date",
     .doc = "The date in `zone` when the run started.",
     .examples = {{{"currentDate('+12:00') - currentDate('-12:00')", "1"}}},
     .bind = [](Call& call) { return converted(call.apply("fromUTC", {start_of_run(call), call[0]}), call.type); }},
    {.signature = "fromUTC(time: timestamp, zone: const string = 'UTC') -> timestamp",
     .doc = "The time on the wall in `zone`.",
     .examples = {{{"fromUTC(toTimestamp('2021-07-01 12:00:00'), 'PST')", R"("2021-07-01 05:00:00")", Basis::spark}}},
     .prepare = prepare_zone_shift<true>},
    {.signature = "toUTC(time: timestamp, zone: const string = 'UTC') -> timestamp",
     .doc = "The time in UTC, from that on the wall in `zone`. A time that occurs twice is the earlier one.",
     .examples = {{{"toUTC(toTimestamp('2021-01-01 05:30:00'), 'GMT+05:30')", R"("2021-01-01 00:00:00")"},
                   {"toUTC(toTimestamp('2021-10-31 02:30:00'), 'Europe/Paris')", R"("2021-10-31 00:30:00")",
                    Basis::spark}}},
     .prepare = prepare_zone_shift<false>},
    {.signature = "year(day: D) -> integer",
     .doc = "The year.",
     .examples = {{{"year(toDate('2012-8-9'))", "2012"}}},
     .loop = per_slot([](std::int32_t days) { return CivilDate::of(days).year; }),
     .bind = bind_on_date},
    {.signature = "month(day: D) -> integer",
     .doc = "1 to 12.",
     .examples = {{{"month(toTimestamp('1969-12-31 23:59:59'))", "12"}}},
     .loop = per_slot([](std::int32_t days) { return CivilDate::of(days).month; }),
     .bind = bind_on_date},
    {.signature = "dayOfMonth(day: D) -> integer",
     .doc = "1 to 31.",
     .examples = {{{"dayOfMonth(toDate('2012-8-9'))", "9"}}},
     .loop = per_slot([](std::int32_t days) { return CivilDate::of(days).day; }),
     .bind = bind_on_date},
    {.signature = "dayOfWeek(day: D) -> integer",
     .doc = "1 for Sunday to 7 for Saturday.",
     .examples = {{{"dayOfWeek(toDate('2021-01-03'))", "1"}}},
     .loop = per_slot([](std::int32_t days) { return weekday_of(days) + 1; }),
     .bind = bind_on_date},
    {.signature = "dayOfYear(day: D) -> integer",
     .doc = "1 to 366.",
     .examples = {{{"dayOfYear(toDate('2020-12-31'))", "366"}}},
     .loop = per_slot([](std::int32_t days) { return day_of_year(days); }),
     .bind = bind_on_date},
    {.signature = "weekOfYear(day: D) -> integer",
     .doc = "The ISO week: weeks start on Monday, and the first holds the year's first Thursday.",
     .examples = {{{"weekOfYear(toDate('2021-01-03'))", "53", Basis::spark}}},
     .loop = per_slot([](std::int32_t days) {
       const std::int64_t thursday = std::int64_t{days} + 3 - ((weekday_of(days) + 6) % 7);
       return (day_of_year(thursday) + 6) / 7;
     }),
     .bind = bind_on_date},
    {.signature = "lastDayOfMonth(day: D) -> date",
     .doc = "The last date of that month.",
     .examples = {{{"lastDayOfMonth(toDate('2020-02-10'))", R"("2020-02-29")"}}},
     .loop = per_slot([](std::int32_t days) {
       const CivilDate date = CivilDate::of(days);
       return static_cast<std::int32_t>(CivilDate{date.year, date.month, days_in_month(date.year, date.month)}.days());
     }),
     .bind = bind_on_date},
    {.signature = "hour(time: timestamp, zone?: string) -> integer",
     .doc = "0 to 23, on the wall in `zone`.",
     .examples = {{{"hour(toTimestamp('2021-01-02 03:04:05'), 'Asia/Tokyo')", "12"}}},
     .loop = part_of_time<3600 * micros_per_second, 24>,
     .bind = bind_in_zone},
    {.signature = "minute(time: timestamp, zone?: string) -> integer",
     .doc = "0 to 59.",
     .examples = {{{"minute(toTimestamp('2021-01-02 03:04:05'))", "4"}}},
     .loop = part_of_time<60 * micros_per_second, 60>,
     .bind = bind_in_zone},
    {.signature = "second(time: timestamp, zone?: string) -> integer",
     .doc = "0 to 59.",
     .examples = {{{"second(toTimestamp('1960-01-02 03:04:05.9'))", "5"}}},
     .loop = part_of_time<micros_per_second, 60>,
     .bind = bind_in_zone},
    {.signature = "millisecond(time: timestamp, zone?: string) -> integer",
     .doc = "0 to 999.",
     .examples = {{{"millisecond(toTimestamp('2021-01-02 03:04:05.67'))", "670"}}},
     .loop = part_of_time<1000, 1000>,
     .bind = bind_in_zone},
    {.signature = "addDays(day: D, days: long) -> D",
     .doc = "Later by whole days.",
     .examples = {{{"addDays(toDate('2020-02-28'), 2)", R"("2020-03-01")"},
                   {"addDays(toTimestamp('2021-01-02 03:04:05'), 1)", R"("2021-01-03 03:04:05")"}}},
     .bind =
         [](Call& call) {
           return call.apply(
               "add", {call[0], call.type->id() == arrow::Type::DATE32 ? call[1] : call.apply("days", {call[1]})});
         }},
    {.signature = "subDays(day: D, days: long) -> D",
     .doc = "Earlier by whole days.",
     .examples = {{{"subDays(toDate('2020-03-01'), 1)", R"("2020-02-29")"}}},
     .bind = [](Call& call) { return call.apply("addDays", {call[0], call.apply("negate", {call[1]})}); }},
    {.signature = "addMonths(day: D, months: long, zone?: string) -> D",
     .doc = "Later by months. A month's last day, or a day that the new month lacks, becomes the new month's last.",
     .examples = {{{"addMonths(toDate('2021-02-28'), 1)", R"("2021-03-31")"},
                   {"addMonths(toTimestamp('2021-01-15 12:00:00'), 6, 'Europe/Paris')", R"("2021-07-15 11:00:00")",
                    Basis::spark}}},
     .loop = move_by_months,
     .bind = bind_add_months},
    {.signature = "subMonths(day: D, months: long) -> D",
     .doc = "Earlier by months, as `addMonths` counts them.",
     .examples = {{{"subMonths(toDate('2021-03-30'), 1)", R"("2021-02-28")"}}},
     .bind = [](Call& call) { return call.apply("addMonths", {call[0], call.apply("negate", {call[1]})}); }},
    {.signature =
         "monthsBetween(later: timestamp, earlier: timestamp, rounds: boolean = true, zone?: string) -> double",
     .doc = "Whole months if the days of the month are equal or both the last; else the rest counts in months of 31 "
            "days, rounded to 8 places.",
     .examples = {{{"monthsBetween(toDate('2021-03-02'), toDate('2021-01-01'))", "2.03225806"},
                   {"monthsBetween(toDate('2021-02-28'), toDate('2021-03-31'))", "-1.0", Basis::spark}}},
     .loop = per_row(
         [](std::int64_t later, std::int64_t earlier, bool rounds) { return months_between(later, earlier, rounds); }),
     .bind = bind_months_between},
    {.signature = "milliseconds(count: long) -> long",
     .doc = "That many milliseconds, to add to a timestamp.",
     .examples = {{{"milliseconds(2)", "2"}}},
     .bind = bind_duration<1>},
    {.signature = "seconds(count: long) -> long",
     .doc = "That many seconds, in milliseconds.",
     .examples = {{{"seconds(2)", "2000"}}},
     .bind = bind_duration<1'000>},
    {.signature = "minutes(count: long) -> long",
     .doc = "That many minutes, in milliseconds.",
     .examples = {{{"minutes(2)", "120000"}}},
     .bind = bind_duration<60'000>},
    {.signature = "hours(count: long) -> long",
     .doc = "That many hours, in milliseconds.",
     .examples = {{{"hours(2)", "7200000"}}},
     .bind = bind_duration<3'600'000>},
    {.signature = "days(count: long) -> long",
     .doc = "That many days, in milliseconds.",
     .examples = {{{"days(2)", "172800000"}}},
     .bind = bind_duration<86'400'000>},
    {.signature = "weeks(count: long) -> long",
     .doc = "That many weeks, in milliseconds.",
     .examples = {{{"weeks(2)", "1209600000"}}},
     .bind = bind_duration<604'800'000>},
});

}  // namespace

Functions date_functions() { return functions; }

}  // namespace millrace
