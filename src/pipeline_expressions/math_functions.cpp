#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <random>

#include "pipeline_expressions/function.h"

namespace millrace::pipeline_expressions {
namespace {

constexpr std::int64_t longest_range = 100'000;

/// Holds any sum, product or quotient of two 64-bit integers.
using Wide = __int128_t;

Json narrowed(Wide value) {
  if (value < std::numeric_limits<std::int64_t>::min() || value > std::numeric_limits<std::int64_t>::max()) {
    throw Error("overflow", "the result does not fit 64 bits");
  }
  return static_cast<std::int64_t>(value);
}

struct Remainder {
  Wide operator()(Wide left, Wide right) const { return left % right; }
  double operator()(double left, double right) const { return std::fmod(left, right); }
};

template <class Operation>
Json arithmetic(Arguments& call) {
  if (call.number(0).is_number_integer() && call.number(1).is_number_integer()) {
    return narrowed(Operation{}(Wide{call.integer(0)}, Wide{call.integer(1)}));
  }
  const double result = Operation{}(call.number(0).get<double>(), call.number(1).get<double>());
  if (!std::isfinite(result)) throw Error("overflow", "the result is too large for a float");
  return result;
}

template <class Operation>
Json division(Arguments& call) {
  if (call.number(1) == 0) throw call.wrong(1, "a divisor other than zero");
  return arithmetic<Operation>(call);
}

Json::array_t numbers_of(Arguments& call) {
  if (call.size() == 1 && call.value(0).is_array()) {
    if (call.array(0).empty() || !std::ranges::all_of(call.array(0), &Json::is_number)) {
      throw call.wrong(0, "one or more numbers");
    }
    return call.array(0);
  }
  Json::array_t numbers;
  for (std::size_t index = 0; index < call.size(); ++index) numbers.push_back(call.number(index));
  return numbers;
}

Json random_integer(Arguments& call) {
  if (call.integer(1) <= call.integer(0)) throw call.wrong(1, "an end above the start");
  std::random_device random;
  return std::uniform_int_distribution<std::int64_t>(call.integer(0), call.integer(1) - 1)(random);
}

Json range(Arguments& call) {
  const std::int64_t count = call.integer(1);
  if (count < 0 || count > longest_range) throw call.wrong(1, fmt::format("a count from 0 to {}", longest_range));
  Json items = Json::array();
  for (std::int64_t step = 0; step < count; ++step) items.push_back(narrowed(Wide{call.integer(0)} + step));
  return items;
}

}  // namespace

std::vector<Function> math_functions() {
  return {
      {"add(left, right)", arithmetic<std::plus<>>},
      {"div(dividend, divisor)", division<std::divides<>>},
      {"max(number, ...)", [](Arguments& call) -> Json { return std::ranges::max(numbers_of(call)); }},
      {"min(number, ...)", [](Arguments& call) -> Json { return std::ranges::min(numbers_of(call)); }},
      {"mod(dividend, divisor)", division<Remainder>},
      {"mul(left, right)", arithmetic<std::multiplies<>>},
      {"rand(start, end)", random_integer},
      {"range(start, count)", range},
      {"sub(left, right)", arithmetic<std::minus<>>},
  };
}

}  // namespace millrace::pipeline_expressions
