#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "types/batch.h"
#include "types/date_pattern.h"
#include "types/number_pattern.h"
#include "types/time_zone.h"

namespace millrace {

/// How values change type, with the patterns compiled.
struct ConversionRules {
  /// An expression follows Java: a number that is too large wraps or saturates, and a date matches its pattern or is
  /// null. A file's value must not be garbled: the number becomes null, and any date with one meaning is read.
  bool for_expression = false;
  std::vector<DatePattern> date_patterns;
  std::vector<NumberPattern> number_patterns;
  /// Where a timestamp that names no zone was written.
  TimeZone zone;

  /// Adds a pattern of the kind that a value of `type` has, if it has one.
  void add_pattern(const arrow::DataType& type, std::string_view pattern, std::string_view locale = {});
};

/// A value that does not convert becomes null. Throws an `Error` unless `can_convert`.
ArrayPtr convert(const ArrayPtr& column, const TypePtr& type, const ConversionRules& rules);
bool can_convert(const arrow::DataType& from, const arrow::DataType& to);

/// The parts of `convert`: from text, to text, and among numbers, booleans, dates and times.
ArrayPtr parse_scalars(const ArrayPtr& text, const TypePtr& type, const ConversionRules& rules);
ArrayPtr print_scalars(const ArrayPtr& column, const ConversionRules& rules);
ArrayPtr cast_scalars(const ArrayPtr& column, const TypePtr& type, const ConversionRules& rules);

/// The ticks of a time in a column of that resolution; nothing if they overflow.
inline std::optional<std::int64_t> ticks_of(Moment time, std::int64_t per_second) {
  // The fraction never needs 64 bits, and the commonest divisor is worth being a constant.
  const auto nanos = static_cast<std::uint32_t>(time.nanos);
  const std::uint32_t fraction = per_second == micros_per_second
                                     ? nanos / 1000
                                     : nanos / static_cast<std::uint32_t>(nanos_per_second / per_second);
  const Int128 ticks = (Int128{time.seconds} * per_second) + fraction;
  return ticks == static_cast<std::int64_t>(ticks) ? std::optional(static_cast<std::int64_t>(ticks)) : std::nullopt;
}

}  // namespace millrace
