#include <algorithm>

#include "functions/binder.h"
#include "functions/library/library.h"

#include "functions/reductions.h"
#include "functions/registry.h"
#include "functions/type_rules.h"
#include "types/row_bytes.h"
#include "types/type_names.h"

namespace millrace {
namespace {

Reductions& reductions_of(const Call& call) {
  Reductions* reductions = call.binder.scope().reductions;
  if (reductions != nullptr) return *reductions;
  throw Error("misplaced", "`{}` sees many rows, so it belongs in a value of `aggregate`, `pivot` or `window`",
              call.function.name());
}

Expression reduced(const Call& call, Reducer reducer, const Expression& value, bool distinct = false) {
  const bool compares = distinct || reducer == Reducer::min || reducer == Reducer::max;
  if (compares && !row_bytes::can_be_key(*value.type()))
    throw Error("wrong-type", "`{}` cannot compare values of {}", call.function.name(), type_name(*call[0].type()));
  return reductions_of(call).add({reducer, value, distinct});
}

/// `value`, on the rows where no argument is null.
Expression where_all_present(const Call& call, const Expression& value) {
  Expression present = boolean_constant(true);
  for (const Expression& argument : call.arguments)
    present = call.apply("and", {present, call.apply("{isNotNull}", {argument})});
  return call.apply("iif", {present, value});
}

Expression counted(const Call& call, const Expression& value, bool distinct) {
  return call.apply("coalesce", {reduced(call, Reducer::count, value, distinct), long_constant(0)});
}

Expression bind_count_all(Call& call) {
  return call.apply("coalesce", {reductions_of(call).add({Reducer::count}), long_constant(0)});
}

template <bool distinct>
Expression bind_count(Call& call) {
  if (call.arguments.empty()) return bind_count_all(call);
  return counted(call, call.arguments.size() == 1 ? call[0] : where_all_present(call, boxed(call.arguments)), distinct);
}

template <bool distinct>
Expression bind_sum(Call& call) {
  const TypePtr type = computing_type(call[0].type());
  const TypePtr wide = is_decimal(*type) ? type : is_float_or_double(*type) ? arrow::float64() : arrow::int64();
  return reduced(call, Reducer::sum, converted(call[0], wide), distinct);
}

Expression bind_average(Call& call) {
  const TypePtr type = computing_type(call[0].type());
  const Expression sum = reduced(call, Reducer::sum, converted(call[0], is_decimal(*type) ? type : arrow::float64()));
  Expression mean = call.apply("divide", {sum, counted(call, call[0], false)});
  if (!is_decimal(*type)) return mean;
  const auto [precision, scale] = DecimalShape::of(*type);
  const int added = std::min(4, max_decimal_precision - precision);
  return converted(mean, arrow::decimal128(precision + added, scale + added));
}

template <Reducer reducer>
Expression bind_extreme(Call& call) {
  return reduced(call, reducer, call[0]);
}

template <Reducer reducer>
Expression bind_end(Call& call) {
  if (call[0].type()->id() == arrow::Type::NA || (!is_null_constant(call[1]) && value_of<bool>(call[1])))
    return reduced(call, reducer, call[0]);
  return reduced(call, reducer, boxed({call[0]})).field(0);
}

template <bool distinct>
Expression bind_collect(Call& call) {
  const Expression items = reduced(call, Reducer::collect, as_array(call[0]), distinct);
  return make_call(*overloads_of("coalesce").front(), {items, array_constant(null_column(call[0].type(), 0))},
                   items.type());
}

enum class Divisor : std::uint8_t { population, sample };

Expression mean_of_deviations(const Call& call, const Expression& moments, Divisor divisor) {
  const Expression lost = integer_constant(divisor == Divisor::sample ? 1 : 0);
  return call.apply("divide", {moments.field(1), call.apply("minus", {moments.field(0), lost})});
}

template <Divisor divisor>
Expression bind_variance(Call& call) {
  return mean_of_deviations(call, reduced(call, Reducer::moments, call[0]), divisor);
}

template <Divisor divisor>
Expression bind_deviation(Call& call) {
  return call.apply("sqrt", {bind_variance<divisor>(call)});
}

template <Divisor divisor>
Expression bind_covariance(Call& call) {
  const Expression pairs = where_all_present(call, boxed(call.arguments));
  return mean_of_deviations(call, reduced(call, Reducer::comoments, pairs), divisor);
}

/// The mean of that power of the deviations, in standard deviations.
Expression standard_moment(Call& call, int power) {
  const Expression moments = reduced(call, Reducer::moments, call[0]);
  const Expression half = call.apply("divide", {integer_constant(power), integer_constant(2)});
  const Expression unit = call.apply("power", {bind_variance<Divisor::population>(call), half});
  return call.apply("divide", {call.apply("divide", {moments.field(power - 1), moments.field(0)}), unit});
}

Expression bind_skewness(Call& call) { return standard_moment(call, 3); }
Expression bind_kurtosis(Call& call) { return call.apply("minus", {standard_moment(call, 4), integer_constant(3)}); }

/// Makes the arguments null where the first is not true, and so skipped.
template <Expression (*bind)(Call&)>
Expression bind_if(Call& call) {
  const Expression condition = call[0];
  if (call.arguments.size() > 1) call.arguments.erase(call.arguments.begin());
  for (Expression& argument : call.arguments) argument = call.apply("iif", {condition, argument});
  return bind(call);
}

Expression bind_top(Call& call) { return reduced(call, Reducer::top, as_array(boxed(call.arguments))).field(0); }

constexpr auto population = Divisor::population;
constexpr auto sample = Divisor::sample;

constexpr auto functions = std::to_array<Function>({
    {.signature = "{isNotNull}(value: any) -> boolean",
     .bind = [](Call& call) { return call.apply("not", {call.apply("isNull", {call[0]})}); }},
    {.signature = "count(values?: any...) -> long",
     .doc = "The number of rows where no argument is null.",
     .examples = {{{"count()", "4"}, {"count(n)", "3"}}},
     .bind = bind_count<false>},
    {.signature = "countIf(condition: boolean, value?: any) -> long",
     .doc = "The number of rows where the condition is true and the value, if given, is not null.",
     .examples = {{{"countIf(n > 2)", "2"}}},
     .bind = bind_if<bind_count<false>>},
    {.signature = "countAll(value?: any) -> long",
     .doc = "The number of rows, with or without a value.",
     .examples = {{{"countAll(n)", "4"}}},
     .bind = bind_count_all},
    {.signature = "countDistinct(values: any...) -> long",
     .doc = "The number of distinct values, or combinations, that have no null.",
     .examples = {{{"countDistinct(n)", "2"}, {"countDistinct(n, word)", "3"}}},
     .bind = bind_count<true>},
    {.signature = "countAllDistinct(values: any...) -> long",
     .doc = "The same, with null as a value.",
     .examples = {{{"countAllDistinct(n)", "3"}}},
     .bind = [](Call& call) { return counted(call, boxed(call.arguments), true); }},
    {.signature = "approxDistinctCount(value: any, error?: double) -> long",
     .doc = "The same as `countDistinct`: here it is exact.",
     .examples = {{{"approxDistinctCount(n, 0.05)", "2", Basis::ours}}},
     .bind = [](Call& call) { return counted(call, call[0], true); }},
    {.signature = "isDistinct(values: any...) -> boolean",
     .doc = "Whether no value, or combination, repeats. Rows with a null do not count.",
     .examples = {{{"isDistinct(n)", "false"}, {"isDistinct(n, word)", "true"}}},
     .bind = [](Call& call) { return call.apply("equals", {bind_count<true>(call), bind_count<false>(call)}); }},
    {.signature = "sum(value: number) -> number",
     .doc = "The total: a long for integers, a double for floats, and ten more digits for a decimal.",
     .examples = {{{"sum(n)", "10"}, {"sum(n + null)", "null", Basis::spark}}},
     .bind = bind_sum<false>},
    {.signature = "sumIf(condition: boolean, value: number) -> number",
     .doc = "`sum` of the rows where the condition is true.",
     .examples = {{{"sumIf(word == 'b', n)", "6"}}},
     .bind = bind_if<bind_sum<false>>},
    {.signature = "sumDistinct(value: number) -> number",
     .doc = "The total of the distinct values.",
     .examples = {{{"sumDistinct(n)", "6"}}},
     .bind = bind_sum<true>},
    {.signature = "sumDistinctIf(condition: boolean, value: number) -> number",
     .doc = "`sumDistinct` of the rows where the condition is true.",
     .examples = {{{"sumDistinctIf(n > 2, n)", "4"}}},
     .bind = bind_if<bind_sum<true>>},
    {.signature = "avg(value: number) -> number",
     .doc = "The mean: a double, or for a decimal, a decimal with four more places.",
     .examples = {{{"avg(n)", "3.3333333333333335"}, {"avg(toDecimal(n, 5, 1))", "3.33333", Basis::spark}}},
     .bind = bind_average},
    {.signature = "avgIf(condition: boolean, value: number) -> number",
     .doc = "`avg` of the rows where the condition is true.",
     .examples = {{{"avgIf(word == 'b', n)", "3.0"}}},
     .bind = bind_if<bind_average>},
    {.signature = "mean(value: number) -> number",
     .doc = "The same as `avg`.",
     .examples = {{{"mean(n * 3)", "10.0"}}},
     .bind = bind_average},
    {.signature = "meanIf(condition: boolean, value: number) -> number",
     .doc = "The same as `avgIf`.",
     .examples = {{{"meanIf(n > 9, n)", "null"}}},
     .bind = bind_if<bind_average>},
    {.signature = "min(value: any) -> any",
     .doc = "The lowest value, in the order that `sort` uses.",
     .examples = {{{"min(word)", R"("a")"}}},
     .bind = bind_extreme<Reducer::min>},
    {.signature = "minIf(condition: boolean, value: any) -> any",
     .doc = "`min` of the rows where the condition is true.",
     .examples = {{{"minIf(word == 'a', n)", "4"}}},
     .bind = bind_if<bind_extreme<Reducer::min>>},
    {.signature = "max(value: any) -> any",
     .doc = "The highest value.",
     .examples = {{{"max(n)", "4"}}},
     .bind = bind_extreme<Reducer::max>},
    {.signature = "maxIf(condition: boolean, value: any) -> any",
     .doc = "`max` of the rows where the condition is true.",
     .examples = {{{"maxIf(n < 4, word)", R"("b")"}}},
     .bind = bind_if<bind_extreme<Reducer::max>>},
    {.signature = "first(value: any, ignoreNulls: fixed boolean = false) -> any",
     .doc = "The value of the first row in input order, or of the first that has one.",
     .examples = {{{"first(word)", R"("b")"}}},
     .bind = bind_end<Reducer::first>},
    {.signature = "last(value: any, ignoreNulls: fixed boolean = false) -> any",
     .doc = "The same for the last row.",
     .examples = {{{"last(n)", "null"}, {"last(n, true())", "4"}}},
     .bind = bind_end<Reducer::last>},
    {.signature = "collect(value: any) -> any[]",
     .doc = "The values in input order, nulls included.",
     .examples = {{{"collect(n)", "[2,4,4,null]"}}},
     .bind = bind_collect<false>},
    {.signature = "collectUnique(value: any) -> any[]",
     .doc = "The distinct values as they first come, null included.",
     .examples = {{{"collectUnique(word)", R"(["b","a",null])"}}},
     .bind = bind_collect<true>},
    {.signature = "topN(value: any, weight: number, count: fixed long) -> any[]",
     .doc = "The values of the rows with the highest weights, ties in input order.",
     .examples = {{{"topN(word, n, 2)", R"(["a","b"])"}}},

     .bind = bind_top},
    {.signature = "variance(value: double) -> double",
     .doc = "The variance of a sample. Null for one value.",
     .examples = {{{"round(variance(n), 3)", "1.333", Basis::spark}}},
     .bind = bind_variance<sample>},
    {.signature = "varianceIf(condition: boolean, value: double) -> double",
     .doc = "`variance` of the rows where the condition is true.",
     .examples = {{{"varianceIf(word == 'a', n)", "null", Basis::spark}}},
     .bind = bind_if<bind_variance<sample>>},
    {.signature = "varianceSample(value: double) -> double",
     .doc = "The same as `variance`.",
     .examples = {{{"round(varianceSample(n), 3)", "1.333"}}},
     .bind = bind_variance<sample>},
    {.signature = "varianceSampleIf(condition: boolean, value: double) -> double",
     .doc = "The same as `varianceIf`.",
     .examples = {{{"varianceSampleIf(word == 'b', n)", "2.0"}}},
     .bind = bind_if<bind_variance<sample>>},
    {.signature = "variancePopulation(value: double) -> double",
     .doc = "The variance of a whole population.",
     .examples = {{{"round(variancePopulation(n), 3)", "0.889"}}},
     .bind = bind_variance<population>},
    {.signature = "variancePopulationIf(condition: boolean, value: double) -> double",
     .doc = "`variancePopulation` of the rows where the condition is true.",
     .examples = {{{"variancePopulationIf(word == 'b', n)", "1.0"}}},
     .bind = bind_if<bind_variance<population>>},
    {.signature = "stddev(value: double) -> double",
     .doc = "The standard deviation of a sample. Null for one value.",
     .examples = {{{"round(stddev(n), 3)", "1.155", Basis::spark}}},
     .bind = bind_deviation<sample>},
    {.signature = "stddevIf(condition: boolean, value: double) -> double",
     .doc = "`stddev` of the rows where the condition is true.",
     .examples = {{{"stddevIf(n > 2, n)", "0.0"}}},
     .bind = bind_if<bind_deviation<sample>>},
    {.signature = "stddevSample(value: double) -> double",
     .doc = "The same as `stddev`.",
     .examples = {{{"round(stddevSample(n), 3)", "1.155"}}},
     .bind = bind_deviation<sample>},
    {.signature = "stddevSampleIf(condition: boolean, value: double) -> double",
     .doc = "The same as `stddevIf`.",
     .examples = {{{"round(stddevSampleIf(word == 'b', n), 3)", "1.414"}}},
     .bind = bind_if<bind_deviation<sample>>},
    {.signature = "stddevPopulation(value: double) -> double",
     .doc = "The standard deviation of a whole population.",
     .examples = {{{"round(stddevPopulation(n), 3)", "0.943"}}},
     .bind = bind_deviation<population>},
    {.signature = "stddevPopulationIf(condition: boolean, value: double) -> double",
     .doc = "`stddevPopulation` of the rows where the condition is true.",
     .examples = {{{"stddevPopulationIf(word == 'b', n)", "1.0"}}},
     .bind = bind_if<bind_deviation<population>>},
    {.signature = "covarianceSample(x: double, y: double) -> double",
     .doc = "The covariance of a sample, of the rows that have both values.",
     .examples = {{{"round(covarianceSample(n, -n), 3)", "-1.333"}}},
     .bind = bind_covariance<sample>},
    {.signature = "covarianceSampleIf(condition: boolean, x: double, y: double) -> double",
     .doc = "`covarianceSample` of the rows where the condition is true.",
     .examples = {{{"covarianceSampleIf(word == 'b', n, n * 2)", "4.0"}}},
     .bind = bind_if<bind_covariance<sample>>},
    {.signature = "covariancePopulation(x: double, y: double) -> double",
     .doc = "The covariance of a whole population.",
     .examples = {{{"round(covariancePopulation(n, -n), 3)", "-0.889"}}},
     .bind = bind_covariance<population>},
    {.signature = "covariancePopulationIf(condition: boolean, x: double, y: double) -> double",
     .doc = "`covariancePopulation` of the rows where the condition is true.",
     .examples = {{{"covariancePopulationIf(word == 'b', n, n * 2)", "2.0"}}},
     .bind = bind_if<bind_covariance<population>>},
    {.signature = "skewness(value: double) -> double",
     .doc = "The skewness of a whole population. Null if all values are equal.",
     .examples = {{{"round(skewness(n), 3)", "-0.707", Basis::spark}}},
     .bind = bind_skewness},
    {.signature = "skewnessIf(condition: boolean, value: double) -> double",
     .doc = "`skewness` of the rows where the condition is true.",
     .examples = {{{"skewnessIf(word == 'b', n)", "0.0", Basis::spark}}},
     .bind = bind_if<bind_skewness>},
    {.signature = "kurtosis(value: double) -> double",
     .doc = "The excess kurtosis of a whole population. Null if all values are equal.",
     .examples = {{{"round(kurtosis(n), 3)", "-1.5", Basis::spark}}},
     .bind = bind_kurtosis},
    {.signature = "kurtosisIf(condition: boolean, value: double) -> double",
     .doc = "`kurtosis` of the rows where the condition is true.",
     .examples = {{{"kurtosisIf(word == 'b', n)", "-2.0", Basis::spark}}},
     .bind = bind_if<bind_kurtosis>},
});

}  // namespace

Functions aggregate_functions() { return functions; }

}  // namespace millrace
