#include "types/type_evidence.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <limits>
#include <ranges>

#include "types/number_text.h"
#include "types/number_types.h"

namespace millrace {
namespace {

constexpr int long_digits = 18;
constexpr int digits_any_double_keeps = 15;

/// In `shape`, `9` stands for any digit.
bool has_shape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape,
                            [](char byte, char wanted) { return wanted == '9' ? is_digit(byte) : byte == wanted; });
}

int two_digits(std::string_view text, std::size_t at) { return ((text[at] - '0') * 10) + (text[at + 1] - '0'); }

/// From the first digit that is not zero to the last, with the point if it lies between.
std::string_view significant_part(std::string_view number) {
  const auto is_significant = [](char letter) { return letter >= '1' && letter <= '9'; };
  const auto* const first =
      std::ranges::find_if(number, [&](char letter) { return is_significant(letter) || (letter | 0x20) == 'e'; });
  const auto* last = std::find_if(first, number.end(), [](char letter) { return (letter | 0x20) == 'e'; });
  while (last > first && !is_significant(last[-1])) --last;
  return {first, last};
}

bool survives_as_double(std::string_view number) {
  const std::optional<double> value = parse_double(number);
  if (!value || !std::isfinite(*value)) return false;
  std::array<char, number_text_room> text;
  const std::string_view printed(text.data(), print_floating(text.data(), *value));
  constexpr auto digits = std::views::filter(is_digit);
  return printed == number || std::ranges::equal(significant_part(printed) | digits, significant_part(number) | digits);
}

}  // namespace

void TypeEvidence::classify(std::string_view value, bool literal) {
  const char* const end = value.data() + value.size();
  const char* const digits = value.data() + (value.starts_with('-') ? 1 : 0);
  const char* at = digits;
  std::uint64_t magnitude = 0;
  for (; at < end && is_digit(*at); ++at) magnitude = (magnitude * 10) + (*at - '0');
  const auto whole_digits = static_cast<int>(at - digits);
  if (whole_digits == 0) {
    kinds_ |= value == "true" || value == "false" ? boolean : text;
    return;
  }
  if (at < end && *at == '-') {
    kinds_ |= classify_time(value);
    return;
  }
  Kind kind = integer;
  int scale = 0;
  if (at + 1 < end && *at == '.' && is_digit(at[1])) {
    kind = fraction;
    for (++at; at < end && is_digit(*at); ++at) {
      if (++scale > needed_scale_ && *at != '0') needed_scale_ = scale;
    }
  }
  if (at < end) kind = literal ? exponent : text;
  // As numbers, 007 and -0 would lose a character that may mean something.
  if (*digits == '0' && (whole_digits > 1 || (value == "-0" && !literal))) kind = text;
  kinds_ |= kind;
  whole_digits_ = std::max(whole_digits_, whole_digits);
  scale_ = std::max(scale_, scale);
  magnitude_ = std::max(magnitude_, whole_digits > long_digits + 1 ? ~std::uint64_t{0} : magnitude);
  if (fits_double_ && (whole_digits + scale > digits_any_double_keeps || kind == exponent)) {
    fits_double_ = survives_as_double(value);
  }
}

TypeEvidence::Kind TypeEvidence::classify_time(std::string_view value) {
  if (!has_shape(value.substr(0, 10), "9999-99-99")) return text;
  const int year = (two_digits(value, 0) * 100) + two_digits(value, 2);
  if (year == 0 || !(std::chrono::year(year) / two_digits(value, 5) / two_digits(value, 8)).ok()) return text;
  if (value.size() == 10) return date;
  if ((value[10] != 'T' && value[10] != ' ') || !has_shape(value.substr(11, 8), "99:99:99")) return text;
  if (two_digits(value, 11) > 23 || two_digits(value, 14) > 59 || two_digits(value, 17) > 59) return text;
  const bool utc = value.ends_with('Z');
  const std::string_view rest = value.substr(19, value.size() - (utc ? 20 : 19));
  if (rest.size() == 1 || !has_shape(rest, std::string_view(".999999999").substr(0, rest.size()))) return text;
  scale_ = std::max(scale_, static_cast<int>(rest.size()) - 1);
  fits_nanoseconds_ = fits_nanoseconds_ && year >= 1678 && year <= 2261;
  return utc ? utc_time : local_time;
}

void TypeEvidence::merge(const TypeEvidence& other) {
  if (other.kinds_ == 0) return;
  fits_double_ = other.fits_double_ && (fits_double_ || kinds_ == 0);
  kinds_ |= other.kinds_;
  fits_nanoseconds_ = fits_nanoseconds_ && other.fits_nanoseconds_;
  whole_digits_ = std::max(whole_digits_, other.whole_digits_);
  scale_ = std::max(scale_, other.scale_);
  needed_scale_ = std::max(needed_scale_, other.needed_scale_);
  magnitude_ = std::max(magnitude_, other.magnitude_);
}

TypePtr TypeEvidence::type(const TypePreference& preference) const {
  if (kinds_ == 0 || is_text()) return arrow::utf8();
  std::vector<TypePtr> candidates{arrow::boolean()};
  if (preference.narrow_integers) candidates.push_back(arrow::int32());
  candidates.push_back(arrow::int64());
  if (preference.doubles && kinds_ != integer) candidates.push_back(arrow::float64());
  // The widest precision of each storage size, so that a pinned schema has room for tomorrow's values.
  for (const int precision : {long_digits, max_decimal_precision}) {
    if (scale_ <= precision) candidates.push_back(arrow::decimal128(precision, scale_));
  }
  if (kinds_ != integer) candidates.push_back(arrow::float64());
  if (preference.dates) {
    const std::string zone = kinds_ == utc_time ? "UTC" : "";
    candidates.insert(candidates.end(), {arrow::date32(), arrow::timestamp(arrow::TimeUnit::MICRO, zone),
                                         arrow::timestamp(arrow::TimeUnit::NANO, zone)});
  }
  const auto fitting = std::ranges::find_if(candidates, [&](const TypePtr& type) { return fits(*type); });
  return fitting == candidates.end() ? arrow::utf8() : *fitting;
}

bool TypeEvidence::fits(const arrow::DataType& type) const {
  switch (type.id()) {
    case arrow::Type::BOOL:
      return only(boolean);
    case arrow::Type::INT32:
      return only(integer) && magnitude_ <= std::numeric_limits<std::int32_t>::max();
    case arrow::Type::INT64:
      return only(integer) && magnitude_ <= std::numeric_limits<std::int64_t>::max();
    case arrow::Type::DOUBLE:
      return only(integer | fraction | exponent) && fits_double_;
    case arrow::Type::DECIMAL128: {
      const auto& decimal = static_cast<const arrow::Decimal128Type&>(type);
      return only(integer | fraction) && needed_scale_ <= decimal.scale() &&
             whole_digits_ <= decimal.precision() - decimal.scale();
    }
    case arrow::Type::DATE32:
      return only(date);
    case arrow::Type::TIMESTAMP: {
      const auto& timestamp = static_cast<const arrow::TimestampType&>(type);
      return only(timestamp.timezone().empty() ? local_time : utc_time) &&
             (timestamp.unit() == arrow::TimeUnit::NANO ? fits_nanoseconds_ : scale_ <= 6);
    }
    default:
      return type.id() == arrow::Type::STRING;
  }
}

}  // namespace millrace
