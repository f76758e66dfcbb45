#include <algorithm>
#include <array>

#include "designer/definition_files.h"
#include "factory/arm_template.h"
#include "factory/credentials.h"
#include "factory/implied_services.h"
#include "factory/json_access.h"
#include "pipeline_expressions/value.h"
#include "server/routes.h"

namespace millrace {
namespace {

using pipeline_expressions::to_text;

struct Collection {
  ResourceKind kind;
  std::string_view path;
  std::string_view folder;
};

constexpr auto collections =
    std::to_array<Collection>({{ResourceKind::pipeline, "pipelines", "pipeline"},
                               {ResourceKind::trigger, "triggers", "trigger"},
                               {ResourceKind::data_flow, "dataflows", "dataflow"},
                               {ResourceKind::dataset, "datasets", "dataset"},
                               {ResourceKind::linked_service, "linkedservices", "linkedService"}});

Json shown(const ApiCall& call, const Collection& collection, const Resource& resource) {
  // A flow's script is full of `=`, and holds no credential.
  Json properties =
      collection.kind == ResourceKind::data_flow ? resource.properties : without_credentials(resource.properties);
  properties = call.workspace->connections.secrets().redact(properties);
  if (collection.kind == ResourceKind::trigger) {
    properties["runtimeState"] = call.triggers.is_started(resource.name) ? "Started" : "Stopped";
  }
  const std::string_view owner =
      call.prefix.empty() ? "Microsoft.Synapse/workspaces" : "Microsoft.DataFactory/factories";
  return {{"id", fmt::format("{}/{}/{}", call.prefix, collection.path, resource.name)},
          {"name", resource.name},
          {"type", fmt::format("{}/{}", owner, collection.path)},
          {"etag", fmt::format("{:016x}", std::hash<std::string>()(to_text(properties)))},
          {"properties", properties}};
}

void refuse_if_started(const ApiCall& call, const Collection& collection) {
  if (collection.kind == ResourceKind::trigger && call.triggers.is_started(call.names.front())) {
    throw Error("conflict", "the trigger is started").hint("stop it first");
  }
}

ServedReply list(const ApiCall& call, const Collection& collection) {
  Json resources = Json::array();
  for (const Resource* resource : call.workspace->factory.readable(collection.kind)) {
    resources.push_back(shown(call, collection, *resource));
  }
  return ServedReply::of({{"value", resources}});
}

ServedReply get(const ApiCall& call, const Collection& collection) {
  return ServedReply::of(shown(call, collection, call.workspace->factory.get(collection.kind, call.names.front())));
}

/// Null unless the definition has a file to itself, which may then be replaced or removed.
const Resource* own_file_of(const ApiCall& call, const Collection& collection) {
  const Factory& factory = call.workspace->factory;
  if (is_from_template(factory)) throw Error("conflict", "the factory is a template, which cannot be edited here");
  const Resource* resource = factory.find(collection.kind, call.names.front());
  return resource == nullptr || is_implied(*resource) ? nullptr : resource;
}

ServedReply put(const ApiCall& call, const Collection& collection) {
  const Factory& factory = call.workspace->factory;
  Resource resource{.name = call.names.front(), .properties = property(call.body, "properties")};
  designer::check_definition_name(resource.name);
  refuse_if_started(call, collection);
  if (!resource.properties.is_object()) throw Error("bad-request", "the body has no `properties` object");
  if (const Resource* existing = own_file_of(call, collection)) {
    const auto has_mask = [](const Resource& one) {
      return to_text(one.properties).find(Secrets::mask) != std::string::npos;
    };
    if (has_mask(resource) && !has_mask(*existing)) {
      throw Error("bad-request", "the definition has a masked secret, which would replace the real one");
    }
    resource.file = existing->file;
  } else {
    resource.file = factory.folder() / collection.folder / (resource.name + ".json");
    if (std::filesystem::exists(resource.file))
      throw Error("conflict", "the file defines another name").in_file(resource.file);
  }
  const Json definition{{"name", resource.name}, {"properties", resource.properties}};
  const std::string text = definition.dump(4, ' ', false, Json::error_handler_t::replace) + "\n";
  designer::write_definition_files({designer::DefinitionFile{resource.file, text}});
  return ServedReply::of(shown(call, collection, resource));
}

ServedReply remove(const ApiCall& call, const Collection& collection) {
  refuse_if_started(call, collection);
  const Resource* resource = own_file_of(call, collection);
  if (resource == nullptr) return {.status = 204};
  designer::remove_definition_file(resource->file);
  return {};
}

ServedReply get_factory(const ApiCall& call) {
  return ServedReply::of({{"id", call.prefix},
                          {"name", call.workspace->name},
                          {"type", "Microsoft.DataFactory/factories"},
                          {"properties", {{"provisioningState", "Succeeded"}}}});
}

}  // namespace

std::vector<ApiRoute> definition_routes() {
  std::vector<ApiRoute> routes{{"GET", "", get_factory}};
  for (const Collection& collection : collections) {
    const auto add = [&](const char* method, std::string_view rest,
                         ServedReply (*answer)(const ApiCall&, const Collection&)) {
      routes.push_back({method, fmt::format("{}{}", collection.path, rest),
                        [answer, &collection](const ApiCall& call) { return answer(call, collection); }});
    };
    add("GET", "", list);
    add("GET", "/*", get);
    add("PUT", "/*", put);
    add("DELETE", "/*", remove);
  }
  return routes;
}

}  // namespace millrace
