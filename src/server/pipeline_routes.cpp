#include "designer/activity_forms.h"
#include "designer/copy_forms.h"
#include "designer/dataset_preview.h"
#include "designer/definition_files.h"
#include "designer/masked_secrets.h"
#include "designer/renames.h"
#include "designer/resource_forms.h"
#include "designer/run_monitor.h"
#include "designer/store_browser.h"
#include "designer/trigger_calendar.h"
#include "factory/json_access.h"
#include "server/routes.h"

namespace millrace {
namespace {

std::string text_of(const ApiCall& call, std::string_view name) { return text_property(call.body, name); }

ResourceKind kind_of(const ApiCall& call) { return designer::kind_named(text_of(call, "kind")); }

const Resource& definition_of(const ApiCall& call) {
  return call.workspace->factory.get(kind_of(call), text_of(call, "name"));
}

/// What the body's `path` names in the definition; null if it is not there.
const Json& part_of(const ApiCall& call) {
  const Json* part = &definition_of(call).properties;
  for (const Json& key : array_property(call.body, "path")) {
    const bool is_item = part->is_array() && key.is_number_unsigned() && key.get<std::size_t>() < part->size();
    part =
        is_item ? &part->at(key.get<std::size_t>()) : &property(*part, key.is_string() ? key.get<std::string>() : "");
  }
  return *part;
}

/// With `newType`, the body's `service` has no definition yet, and is taken to have an empty one.
std::shared_ptr<const Workspace> workspace_with_service(const ApiCall& call) {
  const std::string name = text_of(call, "service");
  const std::string type = text_of(call, "newType");
  if (type.empty() || call.workspace->factory.find(ResourceKind::linked_service, name) != nullptr)
    return call.workspace;
  designer::check_definition_name(name);
  return with_drafts(*call.workspace, {Draft{ResourceKind::linked_service, name, Json{{"type", type}}}});
}

Json browse(const ApiCall& call) {
  const std::shared_ptr<const Workspace> workspace = workspace_with_service(call);
  try {
    return designer::browse_store(workspace->connections, text_of(call, "service"), text_of(call, "path"),
                                  text_of(call, "search"), call.settings.resources);
  } catch (const Error& error) {
    throw Error(workspace->connections.secrets().redact(error.diagnostic()));
  }
}

Json new_dataset(const ApiCall& call) {
  const std::shared_ptr<const Workspace> workspace = workspace_with_service(call);
  return designer::dataset_properties(workspace->factory.get(ResourceKind::linked_service, text_of(call, "service")),
                                      call.body);
}

Json preview(const ApiCall& call) {
  return designer::preview_dataset(*call.workspace, text_of(call, "name"), object_property(call.body, "parameters"),
                                   call.settings.resources);
}

Json form(const ApiCall& call) {
  const Factory& factory = call.workspace->factory;
  return array_property(call.body, "path").empty()
             ? designer::resource_form(factory, kind_of(call), definition_of(call))
             : designer::activity_form(factory, definition_of(call), part_of(call));
}

Json rename_uses(const ApiCall& call) {
  return designer::references_renamed(designer::with_secrets_masked(definition_of(call).properties),
                                      text_of(call, "what"), text_of(call, "from"), text_of(call, "to"));
}

Json fit(const ApiCall& call) {
  const Factory& factory = call.workspace->factory;
  return kind_of(call) == ResourceKind::dataset ? designer::changes_to_fit_service(definition_of(call), factory)
                                                : designer::changes_to_fit_datasets(part_of(call), factory);
}

Json run_flow_alone(const ApiCall& call) {
  const Json parameters = object_property(call.body, "parameters");
  return {{"runId", designer::start_flow_run(call.runner, fenced(*call.workspace), text_of(call, "name"), parameters)}};
}

Json activities(const ApiCall& call) {
  return designer::activity_progress(call.runner.history(), text_of(call, "runId"),
                                     integer_property(call.body, "after", 0), array_property(call.body, "open"));
}

Json activity(const ApiCall& call) {
  return designer::activity_detail(call.runner.history(), text_of(call, "runId"), text_of(call, "id"));
}

Json calendar(const ApiCall& call) {
  const Trigger trigger(call.workspace, text_of(call, "name"));
  Json month =
      designer::trigger_calendar(trigger, call.runner.history(), text_of(call, "day"), call.runner.clock().now());
  month["isStarted"] = call.triggers.is_started(trigger.name());
  return month;
}

Json windows_due(const ApiCall& call) {
  const Trigger trigger(call.workspace, text_of(call, "name"));
  return {{"windowsDue", designer::windows_due(trigger, call.runner.history(), call.runner.clock().now())}};
}

}  // namespace

std::vector<ApiRoute> pipeline_routes() {
  return {
      designer_route("resources/catalogue",
                     [](const ApiCall& call) { return designer::resource_catalogue(call.runner.clock().now()); }),
      designer_route("resources/connections",
                     [](const ApiCall& call) { return designer::connection_states(call.workspace->connections); }),
      designer_route("resources/browse", browse),
      designer_route("resources/dataset", new_dataset),
      designer_route("resources/preview", preview),
      designer_route("resources/form", form),
      designer_route("resources/fit", fit),
      designer_route("resources/rename", rename_uses),
      designer_route("pipelines/catalogue", [](const ApiCall& /*call*/) { return designer::activity_catalogue(); }),
      designer_route("monitor/clock",
                     [](const ApiCall& call) { return Json{{"now", precise_text(call.runner.clock().now())}}; }),
      designer_route("monitor/runFlow", run_flow_alone),
      designer_route("monitor/activities", activities),
      designer_route("monitor/activity", activity),
      designer_route("monitor/calendar", calendar),
      designer_route("monitor/windowsDue", windows_due),
  };
}

}  // namespace millrace
