#include "pipelines/arguments.h"

#include "base/text.h"
#include "factory/flow_definition.h"
#include "factory/json_access.h"
#include "jobs/flow_parameters.h"
#include "pipeline_expressions/evaluate.h"
#include "pipeline_expressions/value.h"
#include "script/parser.h"

namespace millrace {
namespace {

using pipeline_expressions::to_text;

/// An array can reach a pipeline as text, and a number can be passed for a string.
Json as_declared(const Json& argument, const Resource& pipeline, const std::string& name, const std::string& type) {
  const Json& value = is_secure_string(argument) ? property(argument, "value") : argument;
  if (value.is_null() || (value.is_structured() && (type == "object" || type == value.type_name()))) return value;
  if (const auto typed = typed_value(to_text(value), type)) return *typed;
  if (type == "object") return value;
  throw Error("bad-parameter", "the parameter `{}` of `{}` needs a value of type {}, not {}", name, pipeline.name, type,
              pipeline_expressions::describe(value))
      .in_file(pipeline.file);
}

/// Asks for each `-p` that a run would ask for.
class ParameterSurvey {
 public:
  ParameterSurvey(const Factory& factory, GivenParameters& given) : factory_(factory), given_(given) {}

  void visit(const Json& part) {
    if (!part.is_structured()) return;
    if (const auto flow = Reference::from_json(property(part, "dataflow"))) {
      visit_flow(*flow, property(property(part, "dataflow"), "datasetParameters"));
    } else if (const auto reference = Reference::from_json(part)) {
      visit_dataset(reference->name, {.from_activity = reference->parameters});
      visit_service(*reference);
    }
    for (const Json& child : part) visit(child);
  }

 private:
  void visit_flow(const Reference& reference, const Json& dataset_parameters) {
    if (factory_.find(ResourceKind::data_flow, reference.name) == nullptr) return;
    const FlowDefinition flow = load_flow(factory_, reference.name);
    FlowCall call;
    for (const auto& passed : reference.parameters.items()) call.parameters[passed.key()] = "null()";
    flow_context(script::parse_script(flow.script), call, given_);
    for (const auto* streams : {&flow.sources, &flow.sinks}) {
      for (const StreamDefinition& stream : *streams) {
        if (stream.dataset)
          visit_dataset(stream.dataset->name, {stream.name, property(dataset_parameters, stream.name)});
        if (stream.linked_service) visit_service(*stream.linked_service);
      }
    }
  }

  void visit_dataset(const std::string& name, const ParameterSources& sources) {
    const Resource* dataset = factory_.find(ResourceKind::dataset, name);
    if (dataset == nullptr) return;
    parameter_values(*dataset, sources, given_);
    if (const auto service = Reference::from_json(property(dataset->properties, "linkedServiceName"))) {
      visit_service(*service);
    }
  }

  void visit_service(const Reference& reference) {
    const Resource* service = factory_.find(ResourceKind::linked_service, reference.name);
    if (service != nullptr) parameter_values(*service, {.from_activity = reference.parameters}, given_);
  }

  const Factory& factory_;
  GivenParameters& given_;
};

}  // namespace

Json pipeline_parameters(const Resource& pipeline, RunRequest& request) {
  Secrets& secrets = request.workspace->connections.secrets();
  Json values = parameter_values(pipeline, {}, request.given);
  for (const auto& [name, declaration] : object_property(pipeline.properties, "parameters")) {
    const std::string type = ascii_lower(text_property(declaration, "type"));
    const Json* argument = pipeline_expressions::find_property(request.arguments, name);
    if (argument != nullptr && !request.given.take(name)) {
      if (is_secure_string(*argument)) secrets.add(text_property(*argument, "value"));
      values[name] = as_declared(*argument, pipeline, name, type);
    } else if (values[name].is_binary() && !request.callers.empty()) {
      values[name] = pipeline_expressions::missing_value(
          fmt::format("the parameter `{}` of `{}` has no value", name, pipeline.name),
          fmt::format("pass it from the activity `{}` of `{}`", request.invoker.name, request.invoker.pipeline));
    }
    if (type == "securestring" && values[name].is_string()) secrets.add(values[name]);
  }
  return values;
}

void refuse_unknown_parameters(const Factory& factory, const Resource& pipeline, GivenParameters given) {
  if (given.unused_keys().empty()) return;
  ParameterSurvey(factory, given).visit(property(pipeline.properties, "activities"));
  given.refuse_unused();
}

}  // namespace millrace
