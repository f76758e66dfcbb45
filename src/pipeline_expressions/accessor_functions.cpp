#include "pipeline_expressions/function.h"

namespace millrace::pipeline_expressions {
namespace {

const Json& scope(Arguments& call) {
  const Json* found = call.context().find(call.function_name(), {});
  if (found == nullptr) throw Error("out-of-scope", "`{}()` has no value here", call.function_name());
  return *found;
}

const Json& named(Arguments& call, std::string_view wanted) {
  const Json* found = call.context().find(call.function_name(), call.text(0));
  if (found == nullptr) throw call.wrong(0, wanted);
  return *found;
}

const Json& activity(Arguments& call) { return named(call, "the name of an earlier activity"); }
const Json& variable(Arguments& call) { return named(call, "the name of a variable"); }

}  // namespace

std::vector<Function> accessor_functions() {
  return {
      {.signature = "activity(name)", .lend = activity},
      {.signature = "dataset()", .lend = scope},
      {.signature = "item()", .lend = scope},
      {.signature = "linkedService()", .lend = scope},
      {.signature = "pipeline()", .lend = scope},
      {.signature = "trigger()", .lend = scope},
      {.signature = "triggerBody()", .lend = scope},
      {.signature = "variables(name)", .lend = variable},
  };
}

}  // namespace millrace::pipeline_expressions
