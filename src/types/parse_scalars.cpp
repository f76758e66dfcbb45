#include <limits>

#include "types/conversion.h"
#include "types/number_text.h"
#include "types/row_loop.h"

namespace millrace {
namespace {

/// Up to 16 digits of an input's text, or a negative number.
[[gnu::always_inline]] inline std::int64_t plain_digits(std::string_view text) {
  if (text.size() <= 8) return parse_few_digits(text.data(), text.size());
  const std::int64_t high = parse_few_digits(text.data(), text.size() - 8);
  const std::int64_t low = parse_few_digits(text.data() + text.size() - 8, 8);
  return (high | low) < 0 ? -1 : (high * 100'000'000) + low;
}

/// The commonest spelling of a fractional number: up to seven digits, a point and up to eight more.
struct PlainNumber {
  std::int64_t digits = -1;  ///< Negative for any other spelling.
  int scale = 0;
  bool negative = false;

  [[gnu::always_inline]] explicit PlainNumber(std::string_view text) : negative(text.starts_with('-')) {
    text.remove_prefix(negative ? 1 : 0);
    std::uint64_t word = 0;
    std::memcpy(&word, text.data(), 8);
    // Of the digits and the point, only the point has this bit clear.
    const auto whole_length = static_cast<std::size_t>(std::countr_zero(~word & 0x1010101010101010) / 8);
    if (whole_length >= text.size()) {
      digits = parse_few_digits(text.data(), text.size());
    } else if (whole_length < 8 && text[whole_length] == '.') {
      const std::size_t fraction_length = text.size() - whole_length - 1;
      const std::int64_t whole = parse_few_digits(text.data(), whole_length);
      const std::int64_t fraction = parse_few_digits(text.data() + whole_length + 1, fraction_length);
      if ((whole | fraction) < 0) return;
      scale = static_cast<int>(fraction_length);
      digits = (whole * static_cast<std::int64_t>(powers_of_ten[scale])) + fraction;
    }
  }
};

/// Merging an optional that a call left in memory with one from the fast path would put both there.
template <class Value>
[[gnu::always_inline]] inline std::optional<Value> unpacked(const std::optional<Value>& value) {
  if (value) return *value;  // NOLINT(bugprone-optional-value-conversion): that is the point.
  return std::nullopt;
}

template <class Value>
ArrayPtr parse_integers(const Inputs& inputs) {
  return map_rows(inputs, [](std::string_view text) -> std::optional<Value> {
    const bool negative = text.starts_with('-');
    const std::int64_t digits = plain_digits({text.data() + (negative ? 1 : 0), text.size() - (negative ? 1 : 0)});
    if (digits >= 0) [[likely]] {
      const std::int64_t value = negative ? -digits : digits;
      return std::in_range<Value>(value) ? std::optional(static_cast<Value>(value)) : std::nullopt;
    }
    const std::optional<Int128> value = parse_integer(text);
    if (!value || *value != static_cast<Value>(*value)) return std::nullopt;
    return static_cast<Value>(*value);
  });
}

template <class Value>
ArrayPtr parse_floating(const Inputs& inputs, std::optional<Value> (*parse_any)(std::string_view)) {
  return map_rows(inputs, [parse_any](std::string_view text) -> std::optional<Value> {
    const PlainNumber number(text);
    if (number.digits >> std::numeric_limits<Value>::digits != 0) [[unlikely]]
      return unpacked(parse_any(text));
    // Both sides are exact, so the quotient is the nearest value.
    const auto unit = static_cast<std::int64_t>(powers_of_ten[number.scale]);
    return static_cast<Value>(number.digits) / static_cast<Value>(number.negative ? -unit : unit);
  });
}

ArrayPtr parse_decimals(const Inputs& inputs) {
  return map_rows(inputs, [shape = DecimalShape::of(*inputs.result_type())](std::string_view text) {
    const PlainNumber number(text);
    if (number.digits < 0) return unpacked(parse_decimal(text, shape));
    return shape.fit(number.negative ? -number.digits : number.digits, number.scale);
  });
}

ArrayPtr parse_numbers(const Inputs& inputs) {
  const arrow::DataType& type = *inputs.result_type();
  if (type.id() == arrow::Type::DOUBLE) return parse_floating(inputs, parse_double);
  if (type.id() == arrow::Type::FLOAT) return parse_floating(inputs, parse_float);
  if (is_decimal(type)) return parse_decimals(inputs);
  return visit_integer(type, [&]<class Value>(Value) { return parse_integers<Value>(inputs); });
}

ArrayPtr in_default_spelling(const ArrayPtr& column, const ConversionRules& rules) {
  return map_rows({column, arrow::utf8()}, [&](TextWriter& out, std::string_view text) {
    for (const NumberPattern& pattern : rules.number_patterns) {
      if (const std::optional<std::string> plain = pattern.parse(text)) {
        out.append(*plain);
        return true;
      }
    }
    if (!rules.for_expression) out.append(text);
    return !rules.for_expression;
  });
}

DateSpellings spellings_of(const ConversionRules& rules) {
  return rules.for_expression ? DateSpellings::dashes : DateSpellings::unambiguous;
}

std::optional<WrittenTime> parse_by_patterns(std::string_view text, const ConversionRules& rules) {
  for (const DatePattern& pattern : rules.date_patterns) {
    if (const std::optional<WrittenTime> time = pattern.parse(text)) return time;
  }
  return rules.for_expression ? std::nullopt : parse_timestamp(text, DateSpellings::unambiguous);
}

ArrayPtr parse_dates(const Inputs& inputs, const ConversionRules& rules) {
  if (rules.date_patterns.empty()) {
    return map_rows(inputs,
                    [spellings = spellings_of(rules)](std::string_view text) { return parse_date(text, spellings); });
  }
  return map_rows(inputs, [&](std::string_view text) -> std::optional<std::int32_t> {
    const std::optional<WrittenTime> time = parse_by_patterns(text, rules);
    if (!time) return std::nullopt;
    const int offset = rules.for_expression ? time->offset.value_or(0) : 0;
    return static_cast<std::int32_t>(floor_divide(time->wall.seconds - offset, seconds_per_day));
  });
}

ArrayPtr parse_timestamps(const Inputs& inputs, const ConversionRules& rules) {
  const std::int64_t per_second = ticks_per_second(*inputs.result_type());
  return map_rows(inputs, [&](std::string_view text) -> std::optional<std::int64_t> {
    const std::optional<WrittenTime> time =
        rules.date_patterns.empty() ? parse_timestamp(text, spellings_of(rules)) : parse_by_patterns(text, rules);
    if (!time) return std::nullopt;
    const int offset = time->offset ? *time->offset : rules.zone.offset_of_wall_time(time->wall.seconds);
    const std::int64_t nanos = rules.for_expression ? time->wall.nanos / 1'000'000 * 1'000'000 : time->wall.nanos;
    return ticks_of({time->wall.seconds - offset, nanos}, per_second);
  });
}

template <class Value>
ArrayPtr parse_times_of_day(const Inputs& inputs) {
  const std::int64_t per_second = ticks_per_second(*inputs.result_type());
  return map_rows(inputs, [&](std::string_view text) -> std::optional<Value> {
    const std::optional<Moment> time = parse_time_of_day(text);
    if (!time) return std::nullopt;
    return static_cast<Value>(ticks_of(*time, per_second).value_or(0));
  });
}

}  // namespace

ArrayPtr parse_scalars(const ArrayPtr& text, const TypePtr& type, const ConversionRules& rules) {
  if (is_number(*type))
    return parse_numbers({rules.number_patterns.empty() ? text : in_default_spelling(text, rules), type});
  if (type->id() == arrow::Type::BINARY) return retyped(text, type);
  const Inputs inputs(text, type);
  switch (type->id()) {
    case arrow::Type::BOOL:
      return map_rows(inputs, [](std::string_view word) { return parse_boolean(word); });
    case arrow::Type::DATE32:
      return parse_dates(inputs, rules);
    case arrow::Type::TIMESTAMP:
      return parse_timestamps(inputs, rules);
    case arrow::Type::TIME32:
      return parse_times_of_day<std::int32_t>(inputs);
    default:
      return parse_times_of_day<std::int64_t>(inputs);
  }
}

}  // namespace millrace
