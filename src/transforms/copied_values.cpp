#include "transforms/copied_values.h"

#include <algorithm>

#include "base/diagnostic.h"
#include "base/text.h"
#include "pipeline_expressions/date_format.h"
#include "pipeline_expressions/value.h"
#include "types/conversion.h"
#include "types/json_text.h"
#include "types/number_text.h"
#include "types/row_loop.h"
#include "types/take.h"
#include "types/type_names.h"
#include "types/value_text.h"

namespace millrace {
namespace {

using Id = arrow::Type;
using pipeline_expressions::Culture;
using pipeline_expressions::DateFormat;
using pipeline_expressions::Ticks;

constexpr int default_decimal_scale = 18;

const std::vector<std::pair<std::string, TypePtr>>& interim_types() {
  static const std::vector<std::pair<std::string, TypePtr>> types = {
      {"String", arrow::utf8()},
      {"Boolean", arrow::boolean()},
      {"Byte", arrow::uint8()},
      {"SByte", arrow::int8()},
      {"Int16", arrow::int16()},
      {"Int32", arrow::int32()},
      {"Int64", arrow::int64()},
      {"UInt16", arrow::uint16()},
      {"UInt32", arrow::uint32()},
      {"UInt64", arrow::uint64()},
      {"Single", arrow::float32()},
      {"Double", arrow::float64()},
      {"Decimal", arrow::decimal128(max_decimal_precision, default_decimal_scale)},
      {"DateTime", arrow::timestamp(arrow::TimeUnit::MICRO)},
      {"DateTimeOffset", arrow::timestamp(arrow::TimeUnit::MICRO, "UTC")},
      {"Date", arrow::date32()},
      {"Byte[]", arrow::binary()},
      {"Guid", arrow::utf8()},
      {"TimeSpan", arrow::utf8()}};
  return types;
}

bool is_zoned(const arrow::DataType& type) {
  return type.id() == Id::TIMESTAMP && !static_cast<const arrow::TimestampType&>(type).timezone().empty();
}

/// A decimal or a timestamp keeps its own digits unless the mapping names others.
TypePtr target_type(const MappedType& mapped, const TypePtr& own) {
  for (const auto& [name, type] : interim_types()) {
    if (!equal_ignoring_case(name, mapped.name)) continue;
    if (is_decimal(*type) && mapped.precision > 0) return decimal_type(mapped.precision, mapped.scale);
    return type->id() == own->id() ? own : type;
  }
  throw Error("bad-mapping", "there is no type `{}`", mapped.name).suggest(mapped.name, interim_type_names());
}

const Culture& culture_of(const MappedType& side, const CopyRules& rules) {
  return pipeline_expressions::culture_named(side.culture.empty() ? rules.culture : side.culture);
}

std::optional<DateFormat> date_format_of(const MappedType& side, bool zoned, const CopyRules& rules) {
  const std::string& format = !side.format.empty() ? side.format : zoned ? rules.offset_date_format : rules.date_format;
  return format.empty() ? std::nullopt : std::optional(DateFormat(format, culture_of(side, rules)));
}

/// A format is tried first. Then comes ISO 8601, which has one meaning; and with no format, whatever .NET reads.
ArrayPtr parse_times(const ArrayPtr& texts, const TypePtr& type, const MappedType& written, const CopyRules& rules) {
  const std::optional<DateFormat> format = date_format_of(written, is_zoned(*type), rules);
  const Culture& culture = culture_of(written, rules);
  const auto micros_of = [](const pipeline_expressions::Timestamp& time) {
    return std::chrono::floor<std::chrono::microseconds>(time.time).time_since_epoch().count();
  };
  const auto parse = [&](std::string_view text) -> std::optional<std::int64_t> {
    if (const auto time = format ? format->parse(text) : std::nullopt) return micros_of(*time);
    if (const std::optional<WrittenTime> time = parse_timestamp(text, DateSpellings::unambiguous)) {
      return ticks_of({time->wall.seconds - time->offset.value_or(0), time->wall.nanos}, micros_per_second);
    }
    const auto time = format ? std::nullopt : pipeline_expressions::parse_timestamp(text, culture);
    return time ? std::optional(micros_of(*time)) : std::nullopt;
  };
  return convert_column(map_rows({texts, timestamp_type()}, parse), type);
}

/// With a point, and no marks between thousands. A mark anywhere else makes it null: `1,5` is not fifteen.
ArrayPtr plain_numbers(const ArrayPtr& texts, const NumberSymbols& symbols) {
  if (symbols.point == "." && all_text(*texts).find(symbols.grouping) == std::string_view::npos) return texts;
  // Where the mark is a narrow space, people type an ordinary one.
  const bool groups_by_space = symbols.grouping == "\u202F" || symbols.grouping == "\u00A0";
  const std::vector<std::string> marks =
      groups_by_space ? std::vector<std::string>{"\u202F", "\u00A0", " "} : std::vector{symbols.grouping};
  return map_rows({texts, arrow::utf8()}, [&](TextWriter& out, std::string_view text) {
    bool in_fraction = false;
    for (text = without_blanks(text); !text.empty();) {
      const auto mark = std::ranges::find_if(marks, [&](const std::string& one) { return text.starts_with(one); });
      const bool is_point = text.starts_with(symbols.point);
      if (mark == marks.end()) {
        out.append(is_point ? '.' : text.front());
        in_fraction |= is_point;
        text.remove_prefix(is_point ? symbols.point.size() : 1);
        continue;
      }
      text.remove_prefix(mark->size());
      if (in_fraction || std::ranges::find_if_not(text, is_digit) - text.begin() != 3) return false;
    }
    return true;
  });
}

/// Null where a number, or its text, has more digits after its point than `scale`.
ArrayPtr without_long_fractions(const ArrayPtr& values, int scale) {
  if (values->type_id() == Id::STRING && all_text(*values).find('.') == std::string_view::npos) return values;
  const int fine_scale = std::clamp(scale + 1, default_decimal_scale, max_decimal_precision);
  const ArrayPtr fine = convert_column(values, arrow::decimal128(max_decimal_precision, fine_scale));
  const Reader<Int128> digits(*fine);
  std::vector<std::int32_t> rows(values->length());
  for (std::int32_t row = 0; row < values->length(); ++row) {
    rows[row] = fine->IsNull(row) || digits.at(row) % powers_of_ten[fine_scale - scale] == 0 ? row : -1;
  }
  return take(values, rows);
}

int scale_of(const arrow::DataType& type) { return is_decimal(type) ? DecimalShape::of(type).scale : 0; }
bool is_exact_number(const arrow::DataType& type) { return is_number(type) && !is_float_or_double(type); }

/// Null for Java's suffixes, as in `1d`, and for digits that the type could only hold as infinity.
template <class Value>
ArrayPtr parse_floats(const ArrayPtr& texts, const TypePtr& type) {
  const std::vector<ArrayPtr> columns{texts, convert_column(texts, type)};
  return map_rows({columns, texts->length(), type}, [](std::string_view text, Value value) -> std::optional<Value> {
    const char last = without_blanks(text).back();
    const bool ends_as_number = is_digit(last) || last == '.';
    const bool is_sound = std::isfinite(value) ? ends_as_number : std::ranges::none_of(text, is_digit);
    return is_sound ? std::optional(value) : std::nullopt;
  });
}

ArrayPtr parse_texts(const ArrayPtr& texts, const TypePtr& type, const MappedType& written, const CopyRules& rules) {
  if (is_datetime(*type)) return parse_times(texts, type, written, rules);
  if (type->id() == Id::BINARY) {
    return map_rows({texts, type}, [](TextWriter& out, std::string_view text) {
      const auto bytes = pipeline_expressions::decode_base64(text);
      out.append(bytes.value_or(""));
      return bytes.has_value();
    });
  }
  if (!is_number(*type)) return convert_column(texts, type);
  const ArrayPtr plain = plain_numbers(texts, culture_of(written, rules).numbers);
  if (type->id() == Id::DOUBLE) return parse_floats<double>(plain, type);
  if (type->id() == Id::FLOAT) return parse_floats<float>(plain, type);
  // Text with a fraction is no integer, whether or not numbers may be truncated.
  const bool keeps_digits = arrow::is_integer(type->id()) || (is_decimal(*type) && !rules.allows_truncation);
  return convert_column(keeps_digits ? without_long_fractions(plain, scale_of(*type)) : plain, type);
}

ArrayPtr print_times(const ArrayPtr& values, const MappedType& sink, const CopyRules& rules) {
  const bool is_json = rules.spelling == CopyRules::Spelling::json;
  const bool zoned = is_zoned(*values->type());
  if (const std::optional<DateFormat> format = date_format_of(sink, zoned, rules)) {
    return map_rows({convert_column(values, timestamp_type()), arrow::utf8()},
                    [&](TextWriter& out, std::int64_t micros) {
                      const pipeline_expressions::Timestamp time{
                          std::chrono::sys_time<Ticks>(std::chrono::microseconds(micros)), zoned};
                      out.append(format->print(time));
                    });
  }
  if (values->type_id() == Id::DATE32) return column_to_text(values);
  const bool shows_offset = !is_json && equal_ignoring_case(sink.name, "DateTimeOffset");
  const std::int64_t per_second = ticks_per_second(*values->type());
  return map_rows({values, arrow::utf8()}, [&](TextWriter& out, std::int64_t ticks) {
    const Moment time = Moment::of(ticks, per_second);
    char* const begin = out.bytes().make_room(datetime_text_room);
    char* end = print_timestamp(begin, time, Fraction::shortest);
    if (is_json) {
      *std::find(begin, end, ' ') = 'T';
      if (zoned) *end++ = 'Z';
    } else {
      if (time.nanos == 0) *end++ = '.';
      const std::ptrdiff_t digits = end - std::find(begin, end, '.') - 1;
      end = std::fill_n(end, std::ptrdiff_t{pipeline_expressions::tick_digits} - digits, '0');
    }
    out.bytes().set_end(end);
    if (shows_offset) out.append(" +00:00");
  });
}

/// As .NET does: `10000000` and `1E+21`, where Java has `1.0E7` and `1.0E21`.
template <class Value>
ArrayPtr print_floats(const ArrayPtr& values) {
  return map_rows({values, arrow::utf8()}, [](TextWriter& out, Value value) {
    char* const begin = out.bytes().make_room(number_text_room);
    char* const end = std::isfinite(value) ? fmt::format_to(begin, "{}", value) : print_floating(begin, value);
    std::replace(begin, end, 'e', 'E');
    out.bytes().set_end(end);
  });
}

/// Without the zeros that only our default scale gave a decimal.
ArrayPtr print_numbers(const ArrayPtr& values, const MappedType& sink, std::string_view point) {
  const arrow::DataType& type = *values->type();
  const bool trims_zeros = is_decimal(type) && sink.precision == 0 && scale_of(type) == default_decimal_scale;
  ArrayPtr texts = type.id() == Id::DOUBLE  ? print_floats<double>(values)
                   : type.id() == Id::FLOAT ? print_floats<float>(values)
                                            : column_to_text(values);
  if (!trims_zeros && point == ".") return texts;
  return map_rows({texts, arrow::utf8()}, [&](TextWriter& out, std::string_view text) {
    const std::size_t dot = std::min(text.find('.'), text.size());
    std::string_view fraction = text.substr(std::min(dot + 1, text.size()));
    if (trims_zeros) fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
    out.append_padded(text.substr(0, dot));
    if (!fraction.empty()) out.append(point);
    out.append_padded(fraction);
  });
}

}  // namespace

ArrayPtr to_interim_type(const ArrayPtr& values, const MappedType& type, const MappedType& written,
                         const CopyRules& rules) {
  if (type.name.empty()) return values;
  const arrow::DataType& from = *values->type();
  const TypePtr to = target_type(type, values->type());
  if (from.Equals(to)) return values;
  if (from.id() == Id::NA) return null_column(to, values->length());
  if (from.id() == Id::STRING) return parse_texts(values, to, written, rules);
  if (to->id() == Id::STRING) {
    CopyRules as_text = rules;
    as_text.spelling = CopyRules::Spelling::text;
    return spell_values(values, type, as_text);
  }
  if (!can_convert(from, *to) || arrow::is_temporal(from.id()) != arrow::is_temporal(to->id())) {
    throw Error("bad-mapping", "{} does not convert to {}", interim_type_name(from), type.name);
  }
  const bool keeps_digits = !rules.allows_truncation && is_number(from) && is_exact_number(*to);
  return convert_column(keeps_digits ? without_long_fractions(values, scale_of(*to)) : values, to);
}

ArrayPtr spell_values(const ArrayPtr& values, const MappedType& sink, const CopyRules& rules) {
  const arrow::DataType& type = *values->type();
  const bool is_json = rules.spelling == CopyRules::Spelling::json;
  if (rules.spelling == CopyRules::Spelling::typed) return values;
  if (is_datetime(type)) {
    const ArrayPtr texts = print_times(values, sink, rules);
    return is_json ? column_to_json(texts) : texts;
  }
  if (is_json) return is_decimal(type) ? print_numbers(values, sink, ".") : column_to_json(values);
  if (is_number(type)) return print_numbers(values, sink, culture_of(sink, rules).numbers.point);
  if (type.id() != Id::BOOL) return column_to_text(values);
  return map_rows({values, arrow::utf8()}, [&](TextWriter& out, bool value) {
    out.append(rules.boolean_as_number ? (value ? "1" : "0") : (value ? "True" : "False"));
  });
}

ArrayPtr respell_decimals(const ArrayPtr& texts, const MappedType& sink, const CopyRules& rules) {
  const NumberSymbols& symbols = culture_of(sink, rules).numbers;
  return map_rows({plain_numbers(texts, symbols), arrow::utf8()}, [&](TextWriter& out, std::string_view text) {
    text = without_blanks(text);
    const std::size_t dot = text.find('.');
    out.append(text.substr(0, dot));
    if (dot == std::string_view::npos) return;
    out.append(symbols.point);
    out.append(text.substr(dot + 1));
  });
}

std::string interim_type_name(const arrow::DataType& type) {
  if (arrow::is_time(type.id())) return "TimeSpan";
  const auto found =
      std::ranges::find(interim_types(), type.id(), [](const auto& entry) { return entry.second->id(); });
  return found == interim_types().end() ? "String" : found->first;
}

std::vector<std::string> interim_type_names() {
  std::vector<std::string> names;
  for (const auto& [name, type] : interim_types()) names.push_back(name);
  return names;
}

}  // namespace millrace
