#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/diagnostic.h"
#include "functions/binder.h"
#include "functions/library/library.h"
#include "functions/library/lists.h"
#include "functions/library/rounding.h"
#include "functions/type_rules.h"
#include "functions/vector_loops.h"

namespace millrace {
namespace {

/// One loop serves them all: the call costs little beside the function.
ArrayPtr map_doubles(const Inputs& inputs, double (*function)(double)) {
  return map_slots(inputs, [function](double value) { return function(value); });
}

template <double (*function)(double)>
ArrayPtr of_double(const Inputs& inputs) {
  return map_doubles(inputs, function);
}

template <Rounding rounding>
ArrayPtr to_whole(const Inputs& inputs) {
  if (!is_decimal(*inputs.result_type())) {
    return map_slots(inputs, [](double value) {
      const auto whole = saturated<std::int64_t>(value);
      if (whole == INT64_MAX || whole == INT64_MIN) return whole;
      const auto back = static_cast<double>(whole);
      return rounding == Rounding::ceiling ? whole + std::int64_t{value > back} : whole - std::int64_t{value < back};
    });
  }
  const int scale = DecimalShape::of(*inputs[0]->type()).scale;
  return map_rows(inputs, [scale](Int128 value) { return drop_digits(value, scale, rounding); });
}

Expression bind_to_whole(Call& call) {
  if (is_integral(*call.type)) return converted(call[0], arrow::int64());
  if (is_decimal(*call.type)) {
    const auto [precision, scale] = DecimalShape::of(*call.type);
    return scale == 0 ? call[0] : call.build(arrow::decimal128(precision - scale + 1, 0));
  }
  call.arguments[0] = converted(call[0], arrow::float64());
  return call.build(arrow::int64());
}

ArrayPtr round_doubles(const Inputs& inputs, int places, Rounding rounding) {
  if (rounding == Rounding::half_up && places >= 0 && places <= 15) {
    FixedWriter writer(inputs.rows(), sizeof(double));
    const std::span values(inputs[0]->data()->GetValues<double>(1), inputs.rows());
    if (round_half_up(values, static_cast<double>(powers_of_ten[places]), writer.values<double>())) {
      Validity validity(inputs);
      return writer.finish(inputs.result_type(), validity);
    }
  }
  return map_rows(inputs, [=](double value) { return round_double(value, places, rounding); });
}

Kernel prepare_round(const ExpressionNode& call) {
  // No number has a digit further from its point than this.
  const auto places = static_cast<int>(std::clamp<std::int64_t>(value_of<std::int64_t>(call.arguments[1]), -400, 400));
  const auto mode = value_of<std::int64_t>(call.arguments[2]);
  if (mode < 1 || mode > 8) throw Error("bad-argument", "the mode of `round` is 1 to 8, not {}", mode);
  return [places, rounding = static_cast<Rounding>(mode)](const Inputs& inputs) {
    if (!is_decimal(*inputs[0]->type())) return round_doubles(inputs, places, rounding);
    const int scale = DecimalShape::of(*inputs[0]->type()).scale;
    return map_rows(inputs, [=](Int128 value) { return round_decimal(value, scale, places, rounding); });
  };
}

Expression bind_round(Call& call) {
  if (!is_decimal(*call[0].type())) call.arguments[0] = converted(call[0], arrow::float64());
  return call.build(call.type);
}

ArrayPtr set_bits(const Inputs& inputs) {
  const ArrayPtr old_words = items_of(*inputs[0]);
  const ArrayPtr positions = items_of(*inputs[1]);
  const Reader<ItemRange> word_ranges(*inputs[0]);
  const Reader<ItemRange> position_ranges(*inputs[1]);
  Validity validity(inputs);
  RawBuffer<std::uint64_t> words;
  RawBuffer<std::int32_t> offsets;
  offsets.push_back(0);
  for (std::int64_t row = 0; row < inputs.rows(); ++row, offsets.push_back(static_cast<std::int32_t>(words.size()))) {
    const std::int64_t first = words.size();
    for (std::int32_t item = word_ranges[row].begin; validity[row] && item < word_ranges[row].end; ++item) {
      words.push_back(old_words->IsNull(item) ? 0 : Reader<std::uint64_t>(*old_words).at(item));
    }
    for (std::int32_t item = position_ranges[row].begin; validity[row] && item < position_ranges[row].end; ++item) {
      const std::int64_t position = Reader<std::int64_t>(*positions).at(item);
      if (positions->IsNull(item) || position < 0) continue;
      const std::int64_t word = first + (position / 64);
      check_item_count(word);
      words.append_copies(0, std::max<std::int64_t>(0, word + 1 - words.size()));
      words[word] |= std::uint64_t{1} << (position % 64);
    }
  }
  const std::int64_t count = words.size();
  return validity.finish(inputs.result_type(), {offsets.finish()},
                         {Validity(count).finish(arrow::int64(), {words.finish()})});
}

ArrayPtr test_bit(const Inputs& inputs) {
  const ArrayPtr items = items_of(*inputs[0]);
  return map_rows(inputs, [&, words = Reader<std::uint64_t>(*items)](ItemRange range, std::int64_t position) {
    if (position < 0 || position / 64 >= range.size()) return false;
    const std::int64_t word = range.begin + (position / 64);
    return items->IsValid(word) && ((words.at(word) >> (position % 64)) & 1) != 0;
  });
}

constexpr auto functions = std::to_array<Function>({
    {.signature = "round(value: N, places: const long = 0, mode: const long = 5) -> double",
     .doc = "Rounds by mode: 1 away from zero, 2 toward zero, 3 up, 4 down, 5 half away from zero, 6 half toward zero, "
            "7 half to even, 8 fail unless exact.",
     .examples = {{{"round(-2.5)", "-3.0"},
                   {"round(2.675, 2)", "2.68", Basis::spark},
                   {"round(0.125, 2, 7)", "0.12"},
                   {"round(toDecimal(1250), -2, 6)", "1200.0"}}},
     .prepare = prepare_round,
     .bind = bind_round},
    {.signature = "ceil(value: N) -> N",
     .doc = "The nearest whole number that is not below the value: a long, or a decimal for a decimal.",
     .examples = {{{"ceil(-0.1)", "0"}, {"ceil(toDecimal(99.01, 4, 2))", "100", Basis::spark}}},
     .loop = to_whole<Rounding::ceiling>,
     .bind = bind_to_whole},
    {.signature = "floor(value: N) -> N",
     .doc = "As `ceil`, but not above the value.",
     .examples = {{{"floor(-0.1)", "-1"}}},
     .loop = to_whole<Rounding::floor>,
     .bind = bind_to_whole},
    {.signature = "isNan(value: double) -> boolean",
     .doc = "Whether the value is NaN.",
     .examples = {{{"isNan(sqrt(-1))", "true"}}},
     .loop = per_slot([](double value) { return std::isnan(value); })},
    {.signature = "factorial(value: long) -> long",
     .doc = "The product of the integers from 1 to the value. Null outside 0 to 20.",
     .examples = {{{"factorial(5)", "120"}, {"factorial(21)", "null", Basis::spark}}},
     .loop = per_row([](std::int64_t value) -> std::optional<std::int64_t> {
       if (value < 0 || value > 20) return std::nullopt;  // 21! does not fit a long.
       std::int64_t product = 1;
       for (std::int64_t factor = 2; factor <= value; ++factor) product *= factor;
       return product;
     })},
    {.signature = "power(base: double, exponent: double) -> double",
     .doc = "The base raised to the exponent.",
     .examples = {{{"power(10, 2)", "100.0"}}},
     .loop = per_slot([](double base, double exponent) {
       // C says 1 for these, and Java NaN.
       return std::abs(base) == 1 && !std::isfinite(exponent) ? std::nan("") : std::pow(base, exponent);
     })},
    {.signature = "sqrt(value: double) -> double",
     .doc = "The square root; NaN below zero.",
     .examples = {{{"sqrt(9)", "3.0"}}},
     .loop = of_double<std::sqrt>},
    {.signature = "cbrt(value: double) -> double",
     .doc = "The cube root.",
     .examples = {{{"cbrt(-27)", "-3.0"}}},
     .loop = of_double<+[](double value) { return static_cast<double>(std::cbrt(static_cast<long double>(value))); }>},
    {.signature = "log(value: double) -> double",
     .doc = "The natural logarithm. Null unless the value is above zero.",
     .examples = {{{"log(1)", "0.0"}, {"log(0)", "null", Basis::spark}}},
     .loop = per_slot([](double value) { return value <= 0 ? std::nullopt : std::optional(std::log(value)); })},
    {.signature = "log(value: double, base: double) -> double",
     .doc = "The logarithm to a base, which comes second.",
     .examples = {{{"log(100, 10)", "2.0"}}},
     .loop = per_slot([](double value, double base) {
       return value <= 0 || base <= 0 ? std::nullopt : std::optional(std::log(value) / std::log(base));
     })},
    {.signature = "log10(value: double) -> double",
     .doc = "The logarithm to base 10.",
     .examples = {{{"log10(1000)", "3.0"}}},
     .loop = per_slot([](double value) { return value <= 0 ? std::nullopt : std::optional(std::log10(value)); })},
    {.signature = "sin(radians: double) -> double",
     .doc = "The sine.",
     .examples = {{{"sin(0)", "0.0"}}},
     .loop = of_double<std::sin>},
    {.signature = "cos(radians: double) -> double",
     .doc = "The cosine.",
     .examples = {{{"cos(0)", "1.0"}}},
     .loop = of_double<std::cos>},
    {.signature = "tan(radians: double) -> double",
     .doc = "The tangent.",
     .examples = {{{"tan(0)", "0.0"}}},
     .loop = of_double<std::tan>},
    {.signature = "asin(value: double) -> double",
     .doc = "The arc sine, in radians.",
     .examples = {{{"asin(1)", "1.5707963267948966"}}},
     .loop = of_double<std::asin>},
    {.signature = "acos(value: double) -> double",
     .doc = "The arc cosine, in radians.",
     .examples = {{{"acos(1)", "0.0"}}},
     .loop = of_double<std::acos>},
    {.signature = "atan(value: double) -> double",
     .doc = "The arc tangent, in radians.",
     .examples = {{{"atan(1)", "0.7853981633974483"}}},
     .loop = of_double<std::atan>},
    {.signature = "sinh(value: double) -> double",
     .doc = "The hyperbolic sine.",
     .examples = {{{"sinh(0)", "0.0"}}},
     .loop = of_double<std::sinh>},
    {.signature = "cosh(value: double) -> double",
     .doc = "The hyperbolic cosine.",
     .examples = {{{"cosh(0)", "1.0"}}},
     .loop = of_double<std::cosh>},
    {.signature = "tanh(value: double) -> double",
     .doc = "The hyperbolic tangent.",
     .examples = {{{"tanh(50)", "1.0"}}},
     .loop = of_double<std::tanh>},
    {.signature = "atan2(y: double, x: double) -> double",
     .doc = "The angle of a point, in radians.",
     .examples = {{{"atan2(0, -1)", "3.141592653589793", Basis::spark}}},
     .loop =
         per_slot([](double y, double x) { return std::atan2(y + 0.0, x + 0.0); })},  // The sum makes -0.0 into 0.0.
    {.signature = "degrees(radians: double) -> double",
     .doc = "An angle in degrees.",
     .examples = {{{"degrees(3.141592653589793)", "180.0"}}},
     .loop = of_double<+[](double angle) { return angle * (180 / std::numbers::pi); }>},
    {.signature = "radians(degrees: double) -> double",
     .doc = "An angle in radians.",
     .examples = {{{"radians(180)", "3.141592653589793"}}},
     .loop = of_double<+[](double angle) { return angle * (std::numbers::pi / 180); }>},
    {.signature = "toBitSet(positions: long[]) -> long[]",
     .doc = "Words of 64 bits, with those bits set. Positions count from 0.",
     .examples = {{{"toBitSet([0, 3, 65])", "[9,2]"}}},
     .bind =
         [](Call& call) {
           const Expression no_words = converted(call.apply("array", {}), call.type);
           return call.apply("setBitSet", {no_words, call[0]});
         }},
    {.signature = "setBitSet(words: long[], positions: long[]) -> long[]",
     .doc = "A bit set with more bits set.",
     .examples = {{{"setBitSet(toBitSet([0]), [1, 64])", "[3,1]"}}},
     .loop = set_bits},
    {.signature = "isBitSet(words: long[], position: long) -> boolean",
     .doc = "Whether a bit of a bit set is set.",
     .examples = {{{"isBitSet(toBitSet([10, 98]), 98)", "true"}}},
     .loop = test_bit},
});

}  // namespace

Functions mathematics_functions() { return functions; }

}  // namespace millrace
