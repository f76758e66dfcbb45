#include "types/calendar.h"

namespace millrace {

constexpr std::array<CivilDate::InCycle, CivilDate::days_in_cycle> CivilDate::first_cycle = [] {
  std::array<InCycle, days_in_cycle> dates{};
  for (std::int64_t day = first_cycle_start; InCycle& entry : dates) {
    const CivilDate date = of_any(day++);
    entry = {static_cast<std::int16_t>(date.year), static_cast<std::uint8_t>(date.month),
             static_cast<std::uint8_t>(date.day)};
  }
  return dates;
}();

}  // namespace millrace
