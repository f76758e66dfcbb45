#pragma once

#include <arrow/type.h>

#include <array>
#include <cstdint>

/// The proleptic Gregorian calendar. A date is days since 1970; a timestamp counts from 1970 in UTC.
namespace millrace {

constexpr std::int64_t seconds_per_day = 86'400;
constexpr std::int64_t micros_per_second = 1'000'000;
constexpr std::int64_t micros_per_day = seconds_per_day * micros_per_second;
constexpr std::int64_t nanos_per_second = 1'000'000'000;

/// For a positive divisor.
constexpr std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
  return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}
constexpr std::int64_t floor_remainder(std::int64_t value, std::int64_t divisor) {
  return (value % divisor) + (value % divisor < 0 ? divisor : 0);
}

constexpr std::int64_t ticks_per_second(arrow::TimeUnit::type unit) {
  if (unit == arrow::TimeUnit::SECOND) return 1;
  if (unit == arrow::TimeUnit::MILLI) return 1000;
  return unit == arrow::TimeUnit::MICRO ? micros_per_second : nanos_per_second;
}

/// Of a timestamp or a time of day.
inline std::int64_t ticks_per_second(const arrow::DataType& type) {
  return ticks_per_second(type.id() == arrow::Type::TIMESTAMP ? static_cast<const arrow::TimestampType&>(type).unit()
                                                              : static_cast<const arrow::TimeType&>(type).unit());
}

constexpr int days_in_month(int year, int month) {
  if (month != 2) return 30 + ((month + (month / 8)) & 1);
  return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
}

/// Unlike `std::chrono::year_month_day` it covers every 32-bit day. The arithmetic is Neri and Schneider's.
struct CivilDate {
  int year = 1970;
  int month = 1;
  int day = 1;

  static CivilDate of(std::int64_t days) {
    // From 1904 to 2099, the calendar repeats every four years.
    const auto since = static_cast<std::uint64_t>(days - first_cycle_start);
    if (since >= std::uint64_t{49} * days_in_cycle) [[unlikely]]
      return of_any(days);
    const std::uint32_t cycles = static_cast<std::uint32_t>(since) / days_in_cycle;
    const InCycle date = first_cycle[static_cast<std::uint32_t>(since) - (cycles * days_in_cycle)];
    return {date.year + static_cast<int>(4 * cycles), date.month, date.day};
  }

  static constexpr CivilDate of_any(std::int64_t days) {
    const auto quarter_days = (4 * static_cast<std::uint64_t>(days + shifted_epoch)) + 3;
    const std::uint64_t century = quarter_days / 146097;
    const std::uint64_t product = 2939745 * ((quarter_days % 146097) | 3);
    const std::uint32_t day_from_march = static_cast<std::uint32_t>(product) / 2939745 / 4;
    const std::uint32_t month_and_day = (2141 * day_from_march) + 197913;
    const int next_year = day_from_march >= 306 ? 1 : 0;
    return {static_cast<int>((100 * century) + (product >> 32)) - shifted_years + next_year,
            static_cast<int>(month_and_day >> 16) - (12 * next_year),
            static_cast<int>((month_and_day & 0xFFFF) / 2141) + 1};
  }

  constexpr std::int64_t days() const {
    const int early = month <= 2 ? 1 : 0;
    const std::int64_t years = std::int64_t{year} + shifted_years - early;
    const std::int64_t century = years / 100;
    const int before_month = ((979 * (month + (12 * early))) - 2919) / 32;
    return (1461 * years / 4) - century + (century / 4) + before_month + day - 1 - shifted_epoch;
  }

  constexpr bool is_valid() const {
    return month >= 1 && month <= 12 && day >= 1 && (day <= 28 || day <= days_in_month(year, month));
  }

 private:
  struct InCycle {
    std::int16_t year;
    std::uint8_t month;
    std::uint8_t day;
  };
  static constexpr std::uint32_t days_in_cycle = 1461;
  static constexpr std::int64_t first_cycle_start = -24107;
  static const std::array<InCycle, days_in_cycle> first_cycle;

  /// Whole 400-year cycles that make every year positive.
  static constexpr int shifted_years = 400 * 15000;
  static constexpr std::int64_t shifted_epoch = 719468 + (std::int64_t{146097} * 15000);
};

/// 0 for Sunday.
constexpr int weekday_of(std::int64_t days) { return static_cast<int>(floor_remainder(days + 4, 7)); }

/// From 1.
inline int day_of_year(std::int64_t days) {
  return static_cast<int>(days - CivilDate{CivilDate::of(days).year, 1, 1}.days()) + 1;
}

/// A time to the nanosecond, whatever the unit of its column.
struct Moment {
  std::int64_t seconds = 0;
  std::int64_t nanos = 0;

  static constexpr Moment of(std::int64_t ticks, std::int64_t per_second) {
    return {floor_divide(ticks, per_second), floor_remainder(ticks, per_second) * (nanos_per_second / per_second)};
  }
};

}  // namespace millrace
