#include "pipelines/triggers/cadence.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "pipelines/settings.h"

namespace millrace {
namespace {

namespace chrono = std::chrono;

/// In the order of `Frequency`.
constexpr auto frequency_names = std::to_array<std::string_view>({"minute", "hour", "day", "week", "month"});
constexpr auto usual_lengths = std::to_array<Duration>(
    {chrono::minutes(1), chrono::hours(1), chrono::days(1), chrono::weeks(1), chrono::months(1)});
constexpr Duration longest_step = chrono::years(100);

Duration usual_length(Frequency frequency) { return usual_lengths.at(static_cast<std::size_t>(frequency)); }

}  // namespace

Cadence Cadence::from_json(const Json& settings) {
  const std::string name = text_property(settings, "frequency");
  const auto* found = std::ranges::find(frequency_names, ascii_lower(name));
  if (found == frequency_names.end()) {
    throw Error("bad-option", "`frequency` is Minute, Hour, Day, Week or Month, not `{}`", abbreviated(name));
  }
  const auto frequency = static_cast<Frequency>(found - frequency_names.begin());
  return {instant_of(text_property(settings, "startTime"), "`startTime`"), frequency,
          count_property(settings, "interval", 1, 1, longest_step / usual_length(frequency))};
}

Instant Cadence::at(std::int64_t index) const {
  if (frequency != Frequency::month) return start + (index * interval * usual_length(frequency));
  const auto first_day = chrono::floor<chrono::days>(start);
  const chrono::year_month_day date = chrono::year_month_day(first_day) + chrono::months(index * interval);
  const chrono::sys_days day = date.ok() ? date : date.year() / date.month() / chrono::last;
  return day + (start - first_day);
}

std::int64_t Cadence::index_at(Instant time) const {
  if (time < start) return -1;
  std::int64_t index = (time - start) / (interval * usual_length(frequency));
  while (at(index + 1) <= time) ++index;
  while (at(index) > time) --index;
  return index;
}

Instant end_time_of(const Json& settings) {
  const std::string text = text_property(settings, "endTime");
  return text.empty() ? end_of_time : instant_of(text, "`endTime`");
}

}  // namespace millrace
