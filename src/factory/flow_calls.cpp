#include "factory/flow_calls.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/diagnostic.h"
#include "base/text.h"
#include "factory/json_access.h"
#include "pipeline_expressions/guid.h"
#include "pipeline_expressions/timestamp.h"

namespace millrace {
namespace {

std::string script_string(std::string_view text) {
  std::string literal = "'";
  for (const char symbol : text) {
    if (symbol == '\'' || symbol == '\\') literal += '\\';
    literal += symbol;
  }
  return literal + "'";
}

std::string script_literal(const Json& value) {
  if (value.is_null()) return "null()";
  if (value.is_string()) return script_string(value.get_ref<const std::string&>());
  if (value.is_boolean()) return value.dump() + "()";
  if (value.is_number()) return value.dump();
  std::vector<std::string> members;
  for (const auto& member : value.items()) {
    members.push_back((value.is_object() ? script_string(member.key()) + " -> " : "") + script_literal(member.value()));
  }
  return fmt::format("[{}]", fmt::join(members, ", "));
}

Json initial_variables(const Resource& pipeline) {
  const Json empty_values = {
      {"string", ""}, {"bool", false}, {"boolean", false}, {"integer", 0}, {"array", Json::array()}};
  Json variables = Json::object();
  for (const auto& [name, declaration] : object_property(pipeline.properties, "variables")) {
    const Json& value = property(declaration, "defaultValue");
    variables[name] = value.is_null() ? property(empty_values, text_property(declaration, "type")) : value;
  }
  return variables;
}

Json context_of(const Factory& factory, const Resource& pipeline, GivenParameters& given) {
  const std::vector<std::string> factory_names = factory.names(ResourceKind::factory);
  const std::string run = pipeline_expressions::random_guid();
  const Json system = {
      {"parameters", parameter_values(pipeline, {}, given)},
      {"globalParameters", factory.global_parameters()},
      {"DataFactory", factory_names.empty() ? canonical(factory.folder()).filename().string() : factory_names.front()},
      {"Pipeline", pipeline.name},
      {"RunId", run},
      {"GroupId", run},
      {"TriggerType", "Manual"},
      {"TriggerName", "Manual"},
      {"TriggerId", run},
      {"TriggerTime", format_timestamp(pipeline_expressions::Timestamp::now())}};
  return {{"pipeline", system}, {"variables", initial_variables(pipeline)}};
}

bool is_inactive(const Json& activity) { return equal_ignoring_case(text_property(activity, "state"), "Inactive"); }

bool runs_after_success(const Json& dependency) {
  const Json::array_t& conditions = array_property(dependency, "dependencyConditions");
  return conditions.empty() ||
         std::ranges::any_of(conditions, [](const Json& when) { return when == "Succeeded" || when == "Completed"; });
}

void require_supported(const Resource& pipeline, const Json& activity) {
  const auto refuse = [&](const std::string& what) {
    return Error("not-supported", "the activity `{}` {}, which is not supported yet", text_property(activity, "name"),
                 what)
        .in_file(pipeline.file)
        .note("a pipeline can run ExecuteDataFlow activities, one after another");
  };
  if (is_inactive(activity)) {
    const std::string mark = text_property(activity, "onInactiveMarkAs");
    if (!mark.empty() && mark != "Succeeded") throw refuse("is inactive and marked as " + mark);
  } else if (const std::string type = text_property(activity, "type"); !equal_ignoring_case(type, "ExecuteDataFlow")) {
    throw refuse("is of type " + type);
  }
  if (!std::ranges::all_of(array_property(activity, "dependsOn"), runs_after_success)) {
    throw refuse("runs when another fails or is skipped");
  }
}

std::vector<const Json*> in_dependency_order(const Resource& pipeline) {
  std::vector<const Json*> waiting;
  for (const Json& activity : array_property(pipeline.properties, "activities")) waiting.push_back(&activity);
  std::vector<const Json*> ordered;
  std::set<std::string> done;
  const auto is_done = [&](const Json& dependency) {
    return done.contains(ascii_lower(text_property(dependency, "activity")));
  };
  const auto is_ready = [&](const Json* activity) {
    return std::ranges::all_of(array_property(*activity, "dependsOn"), is_done);
  };
  while (!waiting.empty()) {
    const auto next = std::ranges::find_if(waiting, is_ready);
    if (next == waiting.end()) {
      throw Error("bad-definition", "the activity `{}` can never start", text_property(*waiting.front(), "name"))
          .in_file(pipeline.file)
          .hint("look in `dependsOn` for a cycle, or for a name that no activity has");
    }
    done.insert(ascii_lower(text_property(**next, "name")));
    ordered.push_back(*next);
    waiting.erase(next);
  }
  return ordered;
}

FlowCall call_of(const Resource& pipeline, const Json& activity, const Json& context) {
  const Json reference = evaluate_in(pipeline, property(property(activity, "typeProperties"), "dataflow"), context);
  FlowCall call{.activity = text_property(activity, "name"),
                .flow = text_property(reference, "referenceName"),
                .dataset_parameters = object_property(reference, "datasetParameters")};
  if (call.flow.empty()) {
    throw Error("bad-definition", "the activity `{}` names no data flow", call.activity).in_file(pipeline.file);
  }
  for (const auto& [name, value] : object_property(reference, "parameters")) {
    call.parameters[name] = value.is_string() ? value.get<std::string>() : script_literal(value);
  }
  return call;
}

}  // namespace

std::vector<FlowCall> flow_calls(const Factory& factory, std::string_view pipeline, GivenParameters& given) {
  const Resource& resource = factory.get(ResourceKind::pipeline, pipeline);
  for (const Json& activity : array_property(resource.properties, "activities")) require_supported(resource, activity);
  const Json context = context_of(factory, resource, given);
  std::vector<FlowCall> calls;
  for (const Json* activity : in_dependency_order(resource)) {
    if (!is_inactive(*activity)) calls.push_back(call_of(resource, *activity, context));
  }
  return calls;
}

}  // namespace millrace
