#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace millrace::pipeline_expressions {

using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
constexpr std::size_t tick_digits = 7;

/// A .NET `DateTime`.
struct Timestamp {
  static constexpr std::chrono::sys_days first_day = std::chrono::year(1) / 1 / 1;
  static constexpr std::chrono::sys_days end_day = std::chrono::year(10'000) / 1 / 1;

  std::chrono::sys_time<Ticks> time;
  bool is_utc = true;  ///< Otherwise it has no zone.

  static Timestamp now() { return {std::chrono::floor<Ticks>(std::chrono::system_clock::now())}; }

  bool in_range() const { return time >= first_day && time < end_day; }
  std::chrono::sys_days day() const { return std::chrono::floor<std::chrono::days>(time); }
  std::chrono::year_month_day date() const { return day(); }
};

/// ISO 8601, `MM/dd/yyyy` or a date with its month's name, with or without a time. An offset is converted to UTC.
std::optional<Timestamp> parse_timestamp(std::string_view text);

/// By a standard or custom .NET format, in the en-US culture.
std::string format_timestamp(const Timestamp& timestamp, std::string_view format = "o");

}  // namespace millrace::pipeline_expressions
