#include "pipeline_expressions/culture.h"

#include <unicode/dtptngen.h>
#include <unicode/smpdtfmt.h>

#include <map>
#include <mutex>

#include "base/text.h"
#include "pipeline_expressions/utf16.h"

namespace millrace::pipeline_expressions {
namespace {

/// ICU's pattern letters as those of .NET.
std::string custom_format(icu::UnicodeString pattern) {
  static const std::map<char, std::string_view> fields = {{'y', "yyyy"}, {'E', "dddd"}, {'c', "dddd"}, {'L', "MMMM"},
                                                          {'a', "tt"},   {'B', "tt"},   {'G', "g"}};
  const std::string letters = to_utf8(pattern.findAndReplace(u"\u202F", u" "));
  std::string format;
  bool quoted = false;
  for (std::size_t at = 0; at < letters.size(); ++at) {
    quoted ^= letters[at] == '\'';
    if (quoted || !fields.contains(letters[at])) {
      format += letters[at];
    } else if (at == 0 || letters[at - 1] != letters[at]) {
      format += fields.at(letters[at]);
    }
  }
  return format;
}

std::string format_of(icu::DateFormat* made) {
  const std::unique_ptr<icu::DateFormat> owner(made);
  icu::UnicodeString pattern;
  return custom_format(static_cast<icu::SimpleDateFormat&>(*owner).toPattern(pattern));
}

Culture load_culture(const std::string& tag) {
  using Style = icu::DateFormat;
  Culture culture{DateSymbols::of(tag), NumberSymbols::of(tag)};
  UErrorCode status = U_ZERO_ERROR;
  icu::Locale locale = icu::Locale::createCanonical(tag.c_str());
  locale.setKeywordValue("calendar", "gregorian", status);
  const std::unique_ptr<icu::DateTimePatternGenerator> patterns(
      icu::DateTimePatternGenerator::createInstance(locale, status));
  culture.short_date = format_of(Style::createDateInstance(Style::kShort, locale));
  culture.long_date = format_of(Style::createDateInstance(Style::kFull, locale));
  culture.short_time = format_of(Style::createTimeInstance(Style::kShort, locale));
  culture.long_time = format_of(Style::createTimeInstance(Style::kMedium, locale));
  culture.month_day = custom_format(patterns->getBestPattern(u"MMMMd", status));
  culture.year_month = custom_format(patterns->getBestPattern(u"yMMMM", status));
  return culture;
}

}  // namespace

char Culture::date_separator() const {
  const std::size_t found = short_date.find_first_of("/.-");
  return found == std::string::npos ? '/' : short_date[found];
}

const Culture& culture_named(std::string_view tag) {
  static const Culture american;
  const std::string key = ascii_lower(tag);
  if (key.empty() || key == "en-us") return american;
  static std::mutex loading;
  static std::map<std::string, Culture> cultures;
  const std::scoped_lock lock(loading);
  if (!cultures.contains(key)) cultures.emplace(key, load_culture(key));
  return cultures.at(key);
}

}  // namespace millrace::pipeline_expressions
