#include <cmath>

#include "types/conversion.h"
#include "types/number_text.h"
#include "types/row_loop.h"

// A number goes through the widest type of its family, which keeps the loops few.
namespace millrace {
namespace {

ArrayPtr as_longs(const ArrayPtr& column) {
  const Inputs inputs(column, arrow::int64());
  if (column->type_id() == arrow::Type::BOOL) return map_slots(inputs, [](bool value) { return std::int64_t{value}; });
  if (column->type()->byte_width() == 8) return retyped(column, arrow::int64());
  return visit_integer(*column->type(), [&]<class Value>(Value) {
    return map_slots(inputs, [](Value value) { return static_cast<std::int64_t>(value); });
  });
}

ArrayPtr from_longs(const Inputs& inputs, bool wraps) {
  const arrow::DataType& type = *inputs.result_type();
  if (type.id() == arrow::Type::INT64) return inputs[0];
  if (type.id() == arrow::Type::BOOL) return map_slots(inputs, [](std::int64_t value) { return value != 0; });
  if (is_decimal(type)) {
    return map_slots(inputs, [shape = DecimalShape::of(type)](std::int64_t value) { return shape.fit(value, 0); });
  }
  if (is_float_or_double(type)) {
    return visit_floating(type, [&]<class Value>(Value) {
      return map_slots(inputs, [](std::int64_t value) { return static_cast<Value>(value); });
    });
  }
  return visit_integer(type, [&]<class Value>(Value) {
    return map_slots(inputs, [wraps](std::int64_t value) {
      return wraps || std::in_range<Value>(value) ? std::optional(static_cast<Value>(value)) : std::nullopt;
    });
  });
}

ArrayPtr from_doubles(const ArrayPtr& column, const TypePtr& type, const ConversionRules& rules) {
  const Inputs inputs(column, type);
  if (type->id() == arrow::Type::DOUBLE) return column;
  if (type->id() == arrow::Type::FLOAT)
    return map_slots(inputs, [](double value) { return static_cast<float>(value); });
  if (type->id() == arrow::Type::BOOL) return map_slots(inputs, [](double value) { return value != 0; });
  if (is_decimal(*type)) {
    return map_rows(inputs,
                    [shape = DecimalShape::of(*type)](double value) { return double_to_decimal(value, shape); });
  }
  if (!rules.for_expression) {
    const auto whole = [](double value) {
      return std::abs(value) < 1e20 ? std::optional(static_cast<Int128>(value)) : std::nullopt;
    };
    return convert(map_rows({column, arrow::decimal128(20, 0)}, whole), type, rules);
  }
  if (type->byte_width() == 8) return map_slots(inputs, [](double value) { return saturated<std::int64_t>(value); });
  return convert(map_slots({column, arrow::int32()}, [](double value) { return saturated<std::int32_t>(value); }), type,
                 rules);
}

ArrayPtr from_decimals(const ArrayPtr& column, const TypePtr& type, const ConversionRules& rules) {
  const Inputs inputs(column, type);
  const int scale = DecimalShape::of(*column->type()).scale;
  if (type->id() == arrow::Type::BOOL) return map_slots(inputs, [](Int128 value) { return value != 0; });
  if (is_decimal(*type)) {
    const DecimalShape shape = DecimalShape::of(*type);
    if (shape.scale == scale && shape.precision >= DecimalShape::of(*column->type()).precision)
      return retyped(column, type);
    return map_rows(inputs, [shape, scale](Int128 value) { return shape.fit(value, scale); });
  }
  if (is_float_or_double(*type)) {
    const auto nearest = [scale](Int128 value) { return decimal_to_double(value, scale); };
    return from_doubles(map_rows({column, arrow::float64()}, nearest), type, rules);
  }
  return visit_integer(*type, [&]<class Value>(Value) {
    return map_rows(inputs, [scale, wraps = rules.for_expression](Int128 value) {
      const Int128 whole = value / powers_of_ten[scale];
      return wraps || whole == static_cast<Value>(whole) ? std::optional(static_cast<Value>(whole)) : std::nullopt;
    });
  });
}

/// From a count of `per_second` ticks to a date, a timestamp, a time of day, or a number of seconds.
ArrayPtr from_ticks(const ArrayPtr& ticks, std::int64_t per_second, const TypePtr& type, const ConversionRules& rules) {
  if (type->id() == arrow::Type::DATE32) {
    return map_slots({ticks, type}, [per_second](std::int64_t value) {
      return static_cast<std::int32_t>(per_second == micros_per_second
                                           ? floor_divide(value, micros_per_day)
                                           : floor_divide(value, per_second * seconds_per_day));
    });
  }
  if (is_float_or_double(*type) || is_decimal(*type)) {
    const auto scale = static_cast<int>(std::lround(std::log10(per_second)));
    return convert(retyped(convert(ticks, arrow::decimal128(20, 0), rules), arrow::decimal128(20, scale)), type, rules);
  }
  const bool to_time = arrow::is_temporal(type->id());
  const std::int64_t wanted = to_time ? ticks_per_second(*type) : 1;
  const bool time_of_day = to_time && type->id() != arrow::Type::TIMESTAMP;
  if (type->id() == arrow::Type::TIMESTAMP && wanted == per_second) return retyped(ticks, type);
  const ArrayPtr scaled = map_slots({ticks, arrow::int64()}, [=](std::int64_t value) {
    return ticks_of(Moment::of(time_of_day ? floor_remainder(value, per_second * seconds_per_day) : value, per_second),
                    wanted);
  });
  if (!to_time) return convert(scaled, type, rules);
  return retyped(type->byte_width() == 4 ? convert(scaled, arrow::int32(), rules) : scaled, type);
}

}  // namespace

ArrayPtr cast_scalars(const ArrayPtr& column, const TypePtr& type, const ConversionRules& rules) {
  const arrow::DataType& from = *column->type();
  if (from.id() == arrow::Type::DATE32) {
    if (!is_datetime(*type)) return null_column(type, column->length());
    const std::int64_t per_second = ticks_per_second(*type);
    return map_slots({column, type},
                     [=](std::int32_t days) { return ticks_of({days * seconds_per_day, 0}, per_second); });
  }
  if (arrow::is_temporal(from.id())) return from_ticks(as_longs(column), ticks_per_second(from), type, rules);
  if (arrow::is_temporal(type->id())) return from_ticks(convert(column, arrow::int64(), rules), 1000, type, rules);
  if (is_decimal(from)) return from_decimals(column, type, rules);
  if (from.id() == arrow::Type::UINT64) {
    const auto widened = [](std::uint64_t value) { return Int128{value}; };
    return from_decimals(map_slots({column, arrow::decimal128(20, 0)}, widened), type, rules);
  }
  if (from.id() == arrow::Type::DOUBLE) return from_doubles(column, type, rules);
  if (from.id() == arrow::Type::FLOAT) {
    return from_doubles(map_slots({column, arrow::float64()}, [](float value) { return double{value}; }), type, rules);
  }
  if (from.id() == arrow::Type::INT32 && type->id() == arrow::Type::DOUBLE) {
    return map_slots({column, type}, [](std::int32_t value) { return static_cast<double>(value); });
  }
  return from_longs({as_longs(column), type}, rules.for_expression);
}

}  // namespace millrace
