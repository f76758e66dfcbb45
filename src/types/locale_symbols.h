#pragma once

#include <string>
#include <string_view>
#include <vector>

/// What a locale, named by a BCP 47 tag, calls things. An empty tag is en-US.
namespace millrace {

struct DateSymbols {
  std::vector<std::string> months;
  std::vector<std::string> short_months;
  std::vector<std::string> weekdays;  ///< From Sunday.
  std::vector<std::string> short_weekdays;
  std::vector<std::string> half_days;
  std::vector<std::string> eras;
  int first_weekday = 0;  ///< 0 for Sunday.
  int days_in_first_week = 1;

  static DateSymbols of(std::string_view locale);
};

struct NumberSymbols {
  std::string point = ".";
  std::string grouping = ",";

  static NumberSymbols of(std::string_view locale);
};

}  // namespace millrace
