#include "designer/expression_scopes.h"

#include <algorithm>

#include "base/text.h"
#include "designer/definition_files.h"
#include "designer/masked_secrets.h"
#include "factory/json_access.h"
#include "pipeline_expressions/evaluate.h"
#include "pipeline_expressions/value.h"
#include "pipelines/history/queries.h"
#include "pipelines/pipeline_definition.h"
#include "pipelines/variables.h"

namespace millrace::designer {
namespace {

Json unknown() { return pipeline_expressions::missing_value("this is known only in a run", ""); }

/// Values that are not known, at dotted paths that spaces part.
Json outline(std::string_view paths) {
  Json object = Json::object();
  for (const std::string& path : split_text(paths, ' ')) {
    Json* place = &object;
    for (const std::string& name : split_text(path, '.')) place = &(*place)[name];
    *place = unknown();
  }
  return object;
}

Json outline_of_output(const Activity& activity) {
  static const std::map<std::string, std::string_view> members{
      {"copy", "rowsRead rowsCopied filesRead filesWritten dataRead dataWritten copyDuration errors"},
      {"delete", "filesDeleted"},
      {"executedataflow", "runStatus"},
      {"executepipeline", "pipelineReturnValue pipelineRunId pipelineName"},
      {"filter", "Value ItemsCount FilteredItemsCount"},
      {"script", "resultSets resultSetCount recordsAffected"},
      {"setvariable", "name value"},
      {"validation", "exists"},
  };
  const std::string type = ascii_lower(activity.type);
  const Json& settings = property(*activity.definition, "typeProperties");
  if (type == "lookup") return outline(property(settings, "firstRowOnly") == false ? "value count" : "firstRow");
  if (members.contains(type)) return outline(members.at(type));
  Json fields = Json::object();
  for (const Json& name : array_property(settings, "fieldList"))
    fields[pipeline_expressions::to_text(name)] = unknown();
  return fields.empty() ? unknown() : fields;
}

/// A secure parameter's value must not reach the page.
Json declared_parameters(const Resource& resource, const Json& last_values) {
  GivenParameters none;
  Json values = parameter_values(resource, {}, none);
  for (const auto& [name, declaration] : object_property(resource.properties, "parameters")) {
    if (values[name].is_binary() && last_values.contains(name)) values[name] = last_values[name];
    if (equal_ignoring_case(text_property(declaration, "type"), "SecureString")) values[name] = unknown();
  }
  return values;
}

class PipelineScopes {
 public:
  PipelineScopes(SampleScopes& scopes, std::string activity, History& history)
      : scopes_(scopes), activity_(std::move(activity)), history_(history) {
    const Json::array_t runs = find_pipeline_runs(
        history, {.filters = {{"PipelineName", {scopes.resource.name}}}, .is_newest_first = true, .limit = 1});
    if (!runs.empty()) run_ = runs[0];
    scopes.rests_on_a_run = !runs.empty();
  }

  void fill(const Workspace& workspace) {
    Json& pipeline = scopes_.values["pipeline"];
    for (const std::string& name : system_variable_names()) pipeline.emplace(name, unknown());
    pipeline.update({{"parameters", declared_parameters(scopes_.resource, property(run_, "parameters"))},
                     {"DataFactory", workspace.name},
                     {"Pipeline", scopes_.resource.name}});
    const PipelineVariables variables(scopes_.resource);
    for (const auto& [name, declaration] : object_property(scopes_.resource.properties, "variables"))
      scopes_.values["variables"][name] = *variables.find(name);
    const PipelineDefinition definition = load_pipeline(workspace.factory, scopes_.resource.name);
    add_names(definition.activities);
    enter(definition.activities);
  }

 private:
  void add_names(const ActivityList& activities) {
    for (const Activity& activity : activities) {
      scopes_.view.activities.push_back(activity.name);
      for (const ActivityList& body : activity.bodies) add_names(body);
    }
  }

  bool holds_the_site(const Activity& activity) const {
    return equal_ignoring_case(activity.name, activity_) || std::ranges::any_of(activity.bodies, [&](const auto& body) {
             return std::ranges::any_of(body, [&](const Activity& inner) { return holds_the_site(inner); });
           });
  }

  void enter(const ActivityList& activities) {
    const auto found = std::ranges::find_if(activities, [&](const Activity& next) { return holds_the_site(next); });
    if (found == activities.end()) return;
    add_upstream(activities, *found);
    const bool is_site = equal_ignoring_case(found->name, activity_);
    if (equal_ignoring_case(found->type, is_site ? "Filter" : "ForEach")) add_item(*found);
    if (is_site && equal_ignoring_case(found->type, "Until")) add_ended(*found);
    for (const ActivityList& body : found->bodies) enter(body);
  }

  void add_upstream(const ActivityList& activities, const Activity& activity) {
    for (const Dependency& dependency : activity.dependencies) {
      const Activity& upstream = activities[dependency.upstream];
      if (scopes_.view.ended.contains(ascii_lower(upstream.name))) continue;
      add_ended(upstream);
      add_upstream(activities, upstream);
    }
  }

  void add_ended(const Activity& activity) {
    scopes_.view.ended.insert(ascii_lower(activity.name));
    Json result = outline(
        "output status error.message error.errorCode activityRunId executionStartTime executionEndTime duration");
    result["output"] = outline_of_output(activity);
    const HistoryQuery latest{.filters = {{"ActivityName", {activity.name}}}, .is_newest_first = true, .limit = 1};
    for (const Json& attempt :
         run_.is_null() ? Json::array_t() : find_activity_runs(history_, text_property(run_, "runId"), latest)) {
      result["status"] = attempt["status"];
      const bool is_secure = property(property(*activity.definition, "policy"), "secureOutput") == true;
      if (attempt["status"] == "Succeeded" && attempt["output"].is_object() && !is_secure)
        result["output"] = attempt["output"];
    }
    if (PipelineVariables::are_changed_by(activity.type)) forget_variable(activity);
    scopes_.values["activities"][activity.name] = std::move(result);
    for (const ActivityList& body : activity.bodies) {
      for (const Activity& inner : body) add_ended(inner);
    }
  }

  /// Its default no longer holds.
  void forget_variable(const Activity& setter) {
    const std::string name = text_property(property(*setter.definition, "typeProperties"), "variableName");
    for (const auto& [declared, declaration] : object_property(scopes_.resource.properties, "variables")) {
      if (equal_ignoring_case(declared, name)) scopes_.values["variables"][declared] = unknown();
    }
  }

  void add_item(const Activity& loop) {
    Json item = unknown();
    try {
      const Json items = pipeline_expressions::evaluate(property(property(*loop.definition, "typeProperties"), "items"),
                                                        scopes_.values);
      if (items.is_array() && !items.empty()) item = items[0];
    } catch (const Error&) {
      item = unknown();
    }
    scopes_.values["item"] = std::move(item);
    scopes_.view.has_item = true;
  }

  SampleScopes& scopes_;
  std::string activity_;
  History& history_;
  Json run_;
};

}  // namespace

SampleScopes::SampleScopes(const Workspace& workspace, const Json& site, History& history)
    : kind(kind_named(text_property(site, "kind"))),
      resource(workspace.factory.get(kind, text_property(site, "name"))) {
  resource.properties = with_secrets_masked(resource.properties);
  values["pipeline"]["globalParameters"] = workspace.factory.global_parameters();
  if (kind == ResourceKind::pipeline) {
    PipelineScopes(*this, text_property(site, "activity"), history).fill(workspace);
  } else if (kind != ResourceKind::trigger) {
    values[std::string(folder_of(kind))] = declared_parameters(resource, {});
  } else if (resource.type() == "TumblingWindowTrigger") {
    values["trigger"] = outline("outputs.windowStartTime outputs.windowEndTime scheduledTime startTime name");
  } else if (resource.type() == "ScheduleTrigger") {
    values["trigger"] = outline("scheduledTime startTime name");
  } else {
    values["trigger"] = outline("startTime name");
    values["triggerBody"] = outline(resource.type() == "BlobEventsTrigger" ? "folderPath fileName" : "event");
    values["trigger"]["outputs"]["body"] = Json(values["triggerBody"]);
  }
  values = with_secrets_masked(values);
}

}  // namespace millrace::designer
