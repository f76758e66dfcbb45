#pragma once

#include <cstdint>
#include <string_view>

#include "types/batch.h"

namespace millrace {

/// Which types to choose where several keep every value.
struct TypePreference {
  bool narrow_integers = false;  ///< `integer` where it fits, else `long`.
  bool doubles = false;          ///< `double` where it keeps every digit, else a decimal.
  bool dates = true;
};

/// What a column's texts have shown of its type. A type is given only if every value survives in it.
class TypeEvidence {
 public:
  TypeEvidence() = default;
  explicit TypeEvidence(bool weigh_doubles) : fits_double_(weigh_doubles) {}

  /// Text from XML or a delimited file.
  void observe(std::string_view text) {
    if (!is_text()) classify(text, false);
  }

  /// A JSON number or boolean.
  void observe_literal(std::string_view token) {
    if (!is_text()) classify(token, true);
  }
  /// A JSON string, which may be a date but is never a number.
  void observe_string(std::string_view text) {
    if (!is_text()) kinds_ |= classify_time(text);
  }
  void observe_text() { kinds_ |= text; }
  void merge(const TypeEvidence& other);

  bool is_text() const { return (kinds_ & text) != 0; }
  TypePtr type(const TypePreference& preference) const;
  /// Whether every value survives in `type`.
  bool fits(const arrow::DataType& type) const;
  /// The most digits after a decimal point, trailing zeros aside.
  int needed_scale() const { return needed_scale_; }

 private:
  enum Kind : std::uint8_t {
    text = 1,
    boolean = 2,
    integer = 4,
    fraction = 8,
    exponent = 16,
    date = 32,
    local_time = 64,
    utc_time = 128,
  };

  void classify(std::string_view value, bool literal);
  Kind classify_time(std::string_view value);
  bool only(unsigned kinds) const { return (kinds_ & ~kinds) == 0; }

  std::uint8_t kinds_ = 0;
  bool fits_double_ = false;
  bool fits_nanoseconds_ = true;
  int whole_digits_ = 0;
  int scale_ = 0;
  int needed_scale_ = 0;
  std::uint64_t magnitude_ = 0;
};

}  // namespace millrace
