#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "types/locale_symbols.h"
#include "types/number_types.h"

namespace millrace {

/// A pattern of Java's DecimalFormat. The locale sets the separators of the data, not those of the pattern.
class NumberPattern {
 public:
  /// Throws an `Error` for a pattern that is malformed.
  explicit NumberPattern(std::string_view pattern, std::string_view locale = {});

  /// The number in its default spelling, with no exponent. All of the text must match.
  std::optional<std::string> parse(std::string_view text) const;

  /// These round half to even.
  std::string print(double value) const;
  std::string print(Int128 value, int scale) const;

 private:
  struct Affixes {
    std::string prefix;
    std::string suffix;
  };
  struct Digits;

  std::string take_affix(std::string_view& pattern, bool before_digits);
  void read_digit_marks(std::string_view marks, std::string_view pattern);
  std::optional<Digits> parse_digits(std::string_view text) const;
  /// How many leading digits the pattern shows.
  int digits_shown(const Digits& digits) const;
  std::string print(Digits digits, bool negative) const;
  std::string lay_out(const Digits& digits, int least_whole, int least_fraction) const;

  NumberSymbols symbols_;
  Affixes positive_;
  Affixes negative_;
  int least_whole_ = 0;
  int most_whole_ = 0;
  int least_fraction_ = 0;
  int most_fraction_ = 0;
  int group_ = 0;
  int exponent_digits_ = 0;  ///< Zero for no exponent.
  int power_ = 0;            ///< 2 for a percentage.
  bool always_point_ = false;
};

}  // namespace millrace
