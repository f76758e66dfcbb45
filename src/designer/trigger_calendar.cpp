#include "designer/trigger_calendar.h"

#include <algorithm>
#include <map>

#include "factory/json_access.h"
#include "pipelines/status.h"
#include "pipelines/triggers/recurrence.h"
#include "pipelines/triggers/window_series.h"

namespace millrace::designer {
namespace {

namespace chrono = std::chrono;

/// A day of windows that last a minute. Only events can be more.
constexpr std::size_t most_listed = 1440;

struct CalendarEntry {
  Instant time;
  std::optional<Instant> end;
  std::string status;
  /// A row of the trigger's log, if it has fired.
  Json firing;
};

Instant time_in(const Json& row, const char* column) { return Instant(Duration(row.at(column).get<std::int64_t>())); }

std::string date_text(Instant time) { return short_text(time).substr(0, std::string_view("2024-03-09").size()); }

std::vector<CalendarEntry> windows_in(const WindowSeries& series, TriggerLog& log, TimeWindow span, Instant now) {
  std::map<TimeWindow, Json> firings;
  for (const Json& row : log.window_firings(span)) firings[{time_in(row, "time"), time_in(row, "end")}] = row;
  const std::int64_t due = series.due_by(now);
  std::vector<CalendarEntry> entries;
  for (std::int64_t index = series.cadence.index_at(span.start - Duration(1)) + 1;; ++index) {
    const TimeWindow window = series.at(index);
    if (window.start >= span.end || window.end > series.end) return entries;
    const auto fired = firings.find(window);
    const Json firing = fired == firings.end() ? Json() : fired->second;
    std::string status = text_property(firing, "status");
    if (status.empty() || status == run_status::waiting) status = index < due ? "Due" : "Scheduled";
    entries.push_back({window.start, window.end, std::move(status), firing});
  }
}

std::vector<CalendarEntry> firings_in(const Trigger& trigger, TriggerLog& log, TimeWindow span, Instant now) {
  std::vector<CalendarEntry> entries;
  for (const Json& row : log.firings(span)) entries.push_back({time_in(row, "time"), {}, row.at("status"), row});
  if (trigger.kind() != TriggerKind::schedule) return entries;
  const Recurrence recurrence(property(trigger.settings(), "recurrence"));
  for (auto next = recurrence.next_after(std::max(now, span.start - Duration(1))); next && *next < span.end;
       next = recurrence.next_after(*next)) {
    entries.push_back({*next, {}, "Scheduled"});
  }
  return entries;
}

Instant nearest_time(const Trigger& trigger, Instant now) {
  if (trigger.kind() != TriggerKind::tumbling_window) return now;
  const auto series = trigger.parsed<WindowSeries>();
  return series.at(std::max<std::int64_t>(series.due_by(now) - 1, 0)).start;
}

Json listed(const CalendarEntry& entry) {
  Json json = entry.firing.is_object() ? entry.firing : Json::object();
  json["time"] = short_text(entry.time);
  json["end"] = entry.end ? Json(short_text(*entry.end)) : Json();
  json["status"] = entry.status;
  return json;
}

}  // namespace

Json trigger_calendar(const Trigger& trigger, History& history, const std::string& day, Instant now) {
  const auto chosen =
      chrono::floor<chrono::days>(day.empty() ? nearest_time(trigger, now) : instant_of(day + "T00:00:00Z", "the day"));
  const chrono::year_month_day date(chosen);
  const chrono::year_month month = date.year() / date.month();
  const TimeWindow span{chrono::sys_days(month / 1), chrono::sys_days((month + chrono::months(1)) / 1)};
  TriggerLog log = trigger.log(history);
  const bool has_windows = trigger.kind() == TriggerKind::tumbling_window;
  std::map<chrono::sys_days, std::map<std::string, std::int64_t>> counts;
  Json occasions = Json::array();
  for (const CalendarEntry& entry :
       has_windows ? windows_in(trigger.parsed<WindowSeries>(), log, span, now) : firings_in(trigger, log, span, now)) {
    const auto own_day = chrono::floor<chrono::days>(entry.time);
    ++counts[own_day][entry.status];
    if (own_day == chosen && occasions.size() < most_listed) occasions.push_back(listed(entry));
  }
  Json days = Json::object();
  for (const auto& [each_day, statuses] : counts) days[date_text(each_day)] = statuses;
  return {{"day", date_text(chosen)}, {"today", date_text(now)}, {"days", days}, {"occasions", occasions}};
}

std::int64_t windows_due(const Trigger& trigger, History& history, Instant now) {
  if (trigger.kind() != TriggerKind::tumbling_window) return 0;
  const auto series = trigger.parsed<WindowSeries>();
  std::int64_t due = series.due_by(now);
  for (const auto& [window, status] : trigger.log(history).windows({series.cadence.start, series.at(due).start})) {
    if (status != run_status::waiting && window == series.at(series.cadence.index_at(window.start))) --due;
  }
  return due;
}

}  // namespace millrace::designer
