#include "pipeline_expressions/function.h"
#include "pipeline_expressions/utf16.h"
#include "pipeline_expressions/value.h"

namespace millrace::pipeline_expressions {
namespace {

/// Negative, zero or positive.
int compare(Arguments& call) {
  if (call.value(0).is_string()) return to_utf16(call.text(0)).compare(to_utf16(call.text(1)));
  if (call.number(0) == call.number(1)) return 0;
  return call.number(0) < call.number(1) ? -1 : 1;
}

/// Stops at the first argument that decides.
bool any_is(Arguments& call, bool decisive) {
  for (std::size_t index = 0; index < call.size(); ++index) {
    if (call.boolean(index) == decisive) return true;
  }
  return false;
}

}  // namespace

std::vector<Function> logical_functions() {
  return {
      {"and(first, second, ...)", [](Arguments& call) -> Json { return !any_is(call, false); }},
      {"equals(left, right)", [](Arguments& call) -> Json { return equal_values(call.value(0), call.value(1)); }},
      {"greater(left, right)", [](Arguments& call) -> Json { return compare(call) > 0; }},
      {"greaterOrEquals(left, right)", [](Arguments& call) -> Json { return compare(call) >= 0; }},
      {"if(condition, then, else)", [](Arguments& call) -> Json { return call.value(call.boolean(0) ? 1 : 2); }},
      {"less(left, right)", [](Arguments& call) -> Json { return compare(call) < 0; }},
      {"lessOrEquals(left, right)", [](Arguments& call) -> Json { return compare(call) <= 0; }},
      {"not(condition)", [](Arguments& call) -> Json { return !call.boolean(0); }},
      {"or(first, second, ...)", [](Arguments& call) -> Json { return any_is(call, true); }},
  };
}

}  // namespace millrace::pipeline_expressions
