#include "pipeline_expressions/time_zones.h"

#include <unicode/strenum.h>
#include <unicode/timezone.h>

#include <algorithm>

#include "base/diagnostic.h"
#include "base/text.h"
#include "pipeline_expressions/utf16.h"

namespace millrace::pipeline_expressions {
namespace {

namespace chrono = std::chrono;

std::string region_of(const std::string& windows_name) {
  // Windows still has these two, which ICU has dropped.
  if (windows_name == "Kamchatka Standard Time") return "Asia/Kamchatka";
  if (windows_name == "Mid-Atlantic Standard Time") return "Etc/GMT+2";
  icu::UnicodeString region;
  UErrorCode status = U_ZERO_ERROR;
  return to_utf8(icu::TimeZone::getIDForWindowsID(to_utf16(windows_name), nullptr, region, status));
}

std::string windows_name_of(const icu::UnicodeString& region) {
  icu::UnicodeString name;
  UErrorCode status = U_ZERO_ERROR;
  return to_utf8(icu::TimeZone::getWindowsID(region, name, status));
}

std::vector<std::string> all_windows_names() {
  UErrorCode status = U_ZERO_ERROR;
  const std::unique_ptr<icu::StringEnumeration> regions(
      icu::TimeZone::createTimeZoneIDEnumeration(UCAL_ZONE_TYPE_CANONICAL, nullptr, nullptr, status));
  std::vector<std::string> names;
  while (const icu::UnicodeString* region = regions->snext(status)) names.push_back(windows_name_of(*region));
  std::erase(names, "");
  return names;
}

std::string without_punctuation(std::string_view name) {
  std::string plain = ascii_lower(name);
  std::erase_if(plain, [](char symbol) { return std::string_view(" .()").find(symbol) != std::string_view::npos; });
  return plain;
}

chrono::seconds offset_at(const Timestamp& utc, const TimeZone& zone) {
  return chrono::seconds(zone.offset_at(chrono::floor<chrono::seconds>(utc.time).time_since_epoch().count()));
}

}  // namespace

TimeZone windows_time_zone(std::string_view name) {
  if (const std::string region = region_of(std::string(name)); !region.empty()) return TimeZone::named(region);
  static const std::vector<std::string> names = all_windows_names();
  const auto found = std::ranges::find(names, without_punctuation(name), without_punctuation);
  if (found != names.end()) return TimeZone::named(region_of(*found));
  Error error("unknown-zone", "there is no Windows time zone `{}`", name);
  const std::string meant = windows_name_of(to_utf16(std::string(name)));
  throw meant.empty() ? error.suggest(name, names) : error.hint("write `{}`", meant);
}

Timestamp to_wall_time(Timestamp utc, const TimeZone& zone) { return {utc.time + offset_at(utc, zone), false}; }

Timestamp from_wall_time(Timestamp wall, const TimeZone& zone) {
  const auto [standard, daylight] =
      std::minmax({offset_at({wall.time - chrono::days(1)}, zone), offset_at({wall.time + chrono::days(1)}, zone)});
  for (const chrono::seconds offset : {standard, daylight}) {
    if (offset_at({wall.time - offset}, zone) == offset) return {wall.time - offset};
  }
  throw Error("skipped-time", "daylight saving skips {} in that time zone", format_timestamp(wall, "s"));
}

}  // namespace millrace::pipeline_expressions
