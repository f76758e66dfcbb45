#include "types/time_zone.h"

#include <unicode/basictz.h>

#include "base/diagnostic.h"
#include "types/number_text.h"

namespace millrace {
namespace {

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<int> take_two_digits(std::string_view& text) {
  if (text.empty() || !is_digit(text[0])) return std::nullopt;
  const bool two = text.size() > 1 && is_digit(text[1]);
  const int value = two ? (10 * (text[0] - '0')) + (text[1] - '0') : text[0] - '0';
  text.remove_prefix(two ? 2 : 1);
  return value;
}

}  // namespace

struct TimeZone::Rules {
  std::unique_ptr<icu::BasicTimeZone> zone;
};

std::optional<int> take_zone_offset(std::string_view& text) {
  if (take_prefix(text, "Z")) return 0;
  std::string_view rest = text;
  const bool named = take_prefix(rest, "UTC") || take_prefix(rest, "GMT");
  const bool negative = take_prefix(rest, "-");
  if (!negative && !take_prefix(rest, "+")) {
    text = rest;
    return named ? std::optional(0) : std::nullopt;
  }
  const std::optional<int> hours = take_two_digits(rest);
  const bool colon = take_prefix(rest, ":");
  const std::optional<int> minutes = take_two_digits(rest);
  if (!hours || *hours > 18 || (colon && !minutes) || minutes.value_or(0) > 59) return std::nullopt;
  text = rest;
  return (negative ? -60 : 60) * ((60 * *hours) + minutes.value_or(0));
}

std::optional<TimeZone> TimeZone::find(std::string_view name) {
  TimeZone found;
  std::string_view rest = name;
  if (const std::optional<int> offset = take_zone_offset(rest); offset && rest.empty()) {
    found.fixed_offset_ = *offset;
    return found;
  }
  // The zone database has made these names of regions; in Java they stay fixed.
  if (name == "EST") return find("-05");
  if (name == "MST") return find("-07");
  if (name == "HST") return find("-10");
  std::unique_ptr<icu::BasicTimeZone> zone(
      static_cast<icu::BasicTimeZone*>(icu::TimeZone::createTimeZone(icu::UnicodeString::fromUTF8(name))));
  if (*zone == icu::TimeZone::getUnknown()) return std::nullopt;
  found.rules_ = std::make_shared<Rules>(std::move(zone));
  return found;
}

TimeZone TimeZone::named(std::string_view name) {
  if (std::optional<TimeZone> zone = find(name)) return *std::move(zone);
  Error error("unknown-zone", "there is no time zone `{}`", name);
  icu::UnicodeString region;
  UErrorCode status = U_ZERO_ERROR;
  icu::TimeZone::getIDForWindowsID(icu::UnicodeString::fromUTF8(name), nullptr, region, status);
  std::string suggested;
  region.toUTF8String(suggested);
  if (!suggested.empty()) throw error.hint("flows use Java's names, not those of Windows: write `{}`", suggested);
  throw error.hint("write a name such as `Asia/Tokyo`, `UTC` or `GMT+05:30`");
}

int TimeZone::offset_at(std::int64_t utc_seconds) const {
  if (!rules_) return fixed_offset_;
  std::int32_t standard = 0;
  std::int32_t daylight = 0;
  UErrorCode status = U_ZERO_ERROR;
  rules_->zone->getOffset(static_cast<double>(utc_seconds) * 1000, /*local=*/0, standard, daylight, status);
  return (standard + daylight) / 1000;
}

int TimeZone::offset_of_wall_time(std::int64_t wall_seconds) const {
  if (!rules_) return fixed_offset_;
  std::int32_t standard = 0;
  std::int32_t daylight = 0;
  UErrorCode status = U_ZERO_ERROR;
  rules_->zone->getOffsetFromLocal(static_cast<double>(wall_seconds) * 1000, UCAL_TZ_LOCAL_FORMER, UCAL_TZ_LOCAL_FORMER,
                                   standard, daylight, status);
  return (standard + daylight) / 1000;
}

}  // namespace millrace
