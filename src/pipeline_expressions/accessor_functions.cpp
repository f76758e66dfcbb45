#include "pipeline_expressions/function.h"
#include "pipeline_expressions/value.h"

namespace millrace::pipeline_expressions {
namespace {

Json scope(const Arguments& arguments, std::string_view name) {
  const Json* found = find_property(arguments.context(), name);
  if (found == nullptr) throw Error("out-of-scope", "`{}()` has no value here", name);
  return *found;
}

Json named(Arguments& arguments, std::string_view group, std::string_view wanted) {
  const Json* members = find_property(arguments.context(), group);
  const Json* found = members == nullptr ? nullptr : find_property(*members, arguments.text(0));
  if (found == nullptr) throw arguments.wrong(0, wanted);
  return *found;
}

}  // namespace

std::vector<Function> accessor_functions() {
  return {
      {"activity(name)", [](Arguments& call) { return named(call, "activities", "the name of an earlier activity"); }},
      {"dataset()", [](Arguments& call) { return scope(call, "dataset"); }},
      {"item()", [](Arguments& call) { return scope(call, "item"); }},
      {"linkedService()", [](Arguments& call) { return scope(call, "linkedService"); }},
      {"pipeline()", [](Arguments& call) { return scope(call, "pipeline"); }},
      {"trigger()", [](Arguments& call) { return scope(call, "trigger"); }},
      {"triggerBody()", [](Arguments& call) { return scope(call, "triggerBody"); }},
      {"variables(name)", [](Arguments& call) { return named(call, "variables", "the name of a variable"); }},
  };
}

}  // namespace millrace::pipeline_expressions
