#include <simdutf.h>
#include <unicode/unistr.h>

#include "base/diagnostic.h"
#include "types/conversion.h"
#include "types/number_text.h"
#include "types/row_loop.h"

namespace millrace {
namespace {

/// `print` writes at most `room` bytes and returns their end. Keeping that end in a local is what makes this faster
/// than `map_rows`.
template <class Value, class Print>
ArrayPtr print_rows(const ArrayPtr& column, int room, Print print) {
  constexpr std::int64_t rows_at_once = 256;
  const Inputs inputs(column, arrow::utf8());
  const Reader<Value> values(*column);
  Validity validity(inputs);
  RawBuffer<char> bytes;
  bytes.make_room(inputs.rows() * (std::int64_t{sizeof(Value)} + 8));
  RawBuffer<std::int32_t> offsets;
  std::int32_t* offset = offsets.make_room(inputs.rows() + 1);
  *offset++ = 0;
  for (std::int64_t first = 0; first < inputs.rows(); first += rows_at_once) {
    const std::int64_t end = std::min(first + rows_at_once, inputs.rows());
    char* out = bytes.make_room((end - first) * room);
    const char* const begin = bytes.data();
    for (std::int64_t row = first; row < end; ++row) {
      if (validity[row]) out = print(out, values.at(row));
      *offset++ = static_cast<std::int32_t>(out - begin);
    }
    bytes.set_end(out);
    if (bytes.size() > INT32_MAX) TextWriter::refuse_size();
  }
  offsets.set_end(offset);
  return validity.finish(arrow::utf8(), {offsets.finish(), bytes.finish()});
}

ArrayPtr print_by_pattern(const ArrayPtr& column, const NumberPattern& pattern) {
  if (is_float_or_double(*column->type())) {
    return map_rows({convert(column, arrow::float64(), {}), arrow::utf8()},
                    [&](TextWriter& out, double value) { out.append(pattern.print(value)); });
  }
  const ArrayPtr decimals = is_decimal(*column->type()) ? column : convert(column, arrow::decimal128(20, 0), {});
  const int scale = DecimalShape::of(*decimals->type()).scale;
  return map_rows({decimals, arrow::utf8()},
                  [&](TextWriter& out, Int128 value) { out.append(pattern.print(value, scale)); });
}

ArrayPtr print_numbers(const ArrayPtr& column) {
  const arrow::DataType& type = *column->type();
  if (is_decimal(type)) {
    return print_rows<Int128>(
        column, number_text_room,
        [scale = DecimalShape::of(type).scale](char* out, Int128 value) { return print_decimal(out, value, scale); });
  }
  if (is_float_or_double(type)) {
    return visit_floating(type, [&]<class Value>(Value) {
      return print_rows<Value>(column, number_text_room,
                               [](char* out, Value value) { return print_floating(out, value); });
    });
  }
  return visit_integer(type, [&]<class Value>(Value) {
    return print_rows<Value>(column, number_text_room, [](char* out, Value value) {
      return std::is_signed_v<Value> ? print_integer(out, static_cast<std::int64_t>(value))
                                     : print_unsigned(out, value);
    });
  });
}

ArrayPtr print_dates(const ArrayPtr& column, const ConversionRules& rules) {
  if (rules.date_patterns.empty()) {
    return print_rows<std::int32_t>(column, datetime_text_room,
                                    [](char* out, std::int32_t days) { return print_date(out, days); });
  }
  const DatePattern& pattern = rules.date_patterns.front();
  return print_rows<std::int32_t>(column, pattern.room(), [&](char* out, std::int32_t days) {
    return pattern.print(out, {days * seconds_per_day, 0});
  });
}

ArrayPtr print_times(const ArrayPtr& column, const ConversionRules& rules) {
  const arrow::DataType& type = *column->type();
  const std::int64_t per_second = ticks_per_second(type);
  const auto moment = [per_second](std::int64_t ticks) {
    return per_second == micros_per_second ? Moment::of(ticks, micros_per_second) : Moment::of(ticks, per_second);
  };
  const Fraction fraction = rules.for_expression ? Fraction::shortest : Fraction::in_threes;
  if (type.id() != arrow::Type::TIMESTAMP) {
    const auto print = [&](char* out, std::int64_t ticks) { return print_time_of_day(out, moment(ticks), fraction); };
    return type.id() == arrow::Type::TIME32 ? print_rows<std::int32_t>(column, datetime_text_room, print)
                                            : print_rows<std::int64_t>(column, datetime_text_room, print);
  }
  if (!rules.date_patterns.empty()) {
    const DatePattern& pattern = rules.date_patterns.front();
    return print_rows<std::int64_t>(column, pattern.room(),
                                    [&](char* out, std::int64_t ticks) { return pattern.print(out, moment(ticks)); });
  }
  const bool zoned = !rules.for_expression && !static_cast<const arrow::TimestampType&>(type).timezone().empty();
  return print_rows<std::int64_t>(column, datetime_text_room, [&](char* out, std::int64_t ticks) {
    out = print_timestamp(out, moment(ticks), fraction);
    *out = 'Z';
    return zoned ? out + 1 : out;
  });
}

ArrayPtr print_bytes(const ArrayPtr& column, const ConversionRules& rules) {
  if (const std::string_view all = all_text(*column);
      rules.for_expression && simdutf::validate_ascii(all.data(), all.size())) {
    return retyped(column, arrow::utf8());
  }
  return map_rows({column, arrow::utf8()}, [&](TextWriter& out, std::string_view bytes) {
    if (!rules.for_expression) {
      char* text = out.bytes().make_room(static_cast<std::int64_t>(simdutf::base64_length_from_binary(bytes.size())));
      out.bytes().set_end(text + simdutf::binary_to_base64(bytes.data(), bytes.size(), text));
    } else if (simdutf::validate_utf8(bytes.data(), bytes.size())) {
      out.append_padded(bytes);
    } else {
      std::string repaired;
      out.append(icu::UnicodeString::fromUTF8(bytes).toUTF8String(repaired));
    }
  });
}

}  // namespace

ArrayPtr print_scalars(const ArrayPtr& column, const ConversionRules& rules) {
  if (is_number(*column->type())) {
    return rules.number_patterns.empty() ? print_numbers(column)
                                         : print_by_pattern(column, rules.number_patterns.front());
  }
  switch (column->type_id()) {
    case arrow::Type::BOOL:
      return print_rows<bool>(column, 8, [](char* out, bool value) {
        std::memcpy(out, value ? "true" : "false", 5);
        return out + (value ? 4 : 5);
      });
    case arrow::Type::DATE32:
      return print_dates(column, rules);
    case arrow::Type::TIMESTAMP:
    case arrow::Type::TIME32:
    case arrow::Type::TIME64:
      return print_times(column, rules);
    case arrow::Type::BINARY:
      return print_bytes(column, rules);
    default:
      throw Error("unsupported", "columns of type {} are not supported", column->type()->ToString());
  }
}

}  // namespace millrace
