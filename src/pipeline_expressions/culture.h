#pragma once

#include <string>
#include <string_view>

#include "types/locale_symbols.h"

namespace millrace::pipeline_expressions {

/// What .NET takes from a `CultureInfo`. The patterns are custom date formats.
struct Culture {
  DateSymbols names = DateSymbols::of("");
  NumberSymbols numbers;
  std::string short_date = "M/d/yyyy";
  std::string long_date = "dddd, MMMM d, yyyy";
  std::string short_time = "h:mm tt";
  std::string long_time = "h:mm:ss tt";
  std::string month_day = "MMMM d";
  std::string year_month = "MMMM yyyy";

  bool puts_day_first() const { return short_date.find('d') < short_date.find('M'); }
  char date_separator() const;
};

/// By a tag such as `de-DE`; an empty one is en-US. It lasts as long as the process.
const Culture& culture_named(std::string_view tag = {});

}  // namespace millrace::pipeline_expressions
