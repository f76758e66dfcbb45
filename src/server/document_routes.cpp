#include <condition_variable>
#include <thread>

#include "base/caught.h"
#include "checks/factory_check.h"
#include "designer/definition_files.h"
#include "designer/document_names.h"
#include "designer/documents.h"
#include "designer/store_browser.h"
#include "factory/json_access.h"
#include "server/routes.h"
#include "stores/link_fence.h"

namespace millrace {
namespace {

/// Cancels the call's work if the page stops waiting for it, or the server is to stop.
std::jthread watch_over(const ApiCall& call) {
  return std::jthread([&call](const std::stop_token& answered) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any pause;
    while (!pause.wait_for(lock, answered, std::chrono::milliseconds(10), [&] { return answered.stop_requested(); })) {
      if (call.request.is_abandoned() || call.runner.stop().requested())
        return call.settings.resources.cancellation->request();
    }
  });
}

ResourceKind kind_of(const ApiCall& call) { return designer::kind_named(text_property(call.body, "kind")); }
std::string name_of(const ApiCall& call) { return text_property(call.body, "name"); }

void refuse_started_trigger(const ApiCall& call) {
  if (kind_of(call) == ResourceKind::trigger && call.triggers.is_started(name_of(call))) {
    throw Error("conflict", "the trigger is started").hint("stop it first");
  }
}

Json open_document(const ApiCall& call) {
  Json document = designer::open_document(call.workspace->factory, kind_of(call), name_of(call));
  if (designer::is_bound_as_defined(call.workspace->connections, kind_of(call), name_of(call))) {
    document["isReadOnly"] = true;
  }
  return document;
}

Json save_document(const ApiCall& call) {
  refuse_started_trigger(call);
  designer::refuse_rebinding(call.workspace->connections, kind_of(call), name_of(call));
  return designer::save_document(call.workspace->factory, kind_of(call), name_of(call),
                                 text_property(call.body, "version"), text_property(call.body, "text"));
}

Json create_document(const ApiCall& call) {
  designer::create_document_from_text(call.workspace->factory, kind_of(call), name_of(call),
                                      text_property(call.body, "text"));
  return Json::object();
}

Json rename_document(const ApiCall& call) {
  refuse_started_trigger(call);
  designer::rename_document(*call.workspace, kind_of(call), name_of(call), text_property(call.body, "to"));
  return Json::object();
}

Json duplicate_document(const ApiCall& call) {
  designer::duplicate_document(call.workspace->factory, kind_of(call), name_of(call), text_property(call.body, "to"));
  return Json::object();
}

Json delete_document(const ApiCall& call) {
  refuse_started_trigger(call);
  designer::delete_document(*call.workspace, kind_of(call), name_of(call), text_property(call.body, "version"));
  return Json::object();
}

Json users_of_document(const ApiCall& call) {
  return designer::users_of_document(call.workspace->factory, kind_of(call), name_of(call));
}

std::vector<std::string> keys_in(const std::string& json_pointer) {
  std::vector<std::string> keys;
  for (Json::json_pointer rest(json_pointer); !rest.empty(); rest.pop_back()) keys.insert(keys.begin(), rest.back());
  return keys;
}

Json check_document(const ApiCall& call) {
  Json diagnostics = Json::array();
  const ResourceCheck result = check_definition(call.workspace, kind_of(call), name_of(call));
  for (const Diagnostic& diagnostic : result.diagnostics) {
    diagnostics.push_back(call.workspace->connections.secrets().redact(diagnostic).to_json());
    const auto place = result.pointers.find({diagnostic.line, diagnostic.column});
    diagnostics.back()["path"] = keys_in(place == result.pointers.end() ? "" : place->second);
  }
  return {{"diagnostics", diagnostics}};
}

/// The first part has no id yet.
ServedReply receive_part(const ApiCall& call) {
  std::string id = text_property(call.query, "id");
  if (id.empty()) id = call.transfers.reserve(text_property(call.query, "name")).id;
  call.transfers.append(id, integer_property(call.query, "offset", 0), call.request.body);
  return ServedReply::of({{"id", id}});
}

Json discard_upload(const ApiCall& call) {
  call.transfers.discard(text_property(call.body, "id"));
  return Json::object();
}

}  // namespace

ApiRoute designer_route(const std::string& path, std::function<Json(const ApiCall&)> answer) {
  const auto answer_on_drafts = [answer = std::move(answer)](const ApiCall& saved) {
    const LinkFence fence(places_of(saved.workspace->connections));
    ApiCall call = saved;
    call.workspace = designer::with_page_drafts(saved.workspace, property(saved.body, "drafts"));
    const std::jthread watcher = watch_over(call);
    try {
      return ServedReply{.body = answer(call).dump(-1, ' ', false, Json::error_handler_t::replace)};
    } catch (const std::exception&) {
      throw Error(call.workspace->connections.secrets().redact(caught_diagnostic()));
    }
  };
  return {"POST", "designer/" + path, answer_on_drafts};
}

std::vector<ApiRoute> designer_routes() {
  std::vector<ApiRoute> routes{
      designer_route("factory", [](const ApiCall& call) { return designer::list_documents(*call.workspace); }),
      designer_route("factory/stamp",
                     [](const ApiCall& call) { return Json{{"stamp", designer::stamp_of(call.workspace->factory)}}; }),
      designer_route("documents/open", open_document),
      designer_route("documents/save", save_document),
      designer_route("documents/create", create_document),
      designer_route("documents/rename", rename_document),
      designer_route("documents/duplicate", duplicate_document),
      designer_route("documents/delete", delete_document),
      designer_route("documents/users", users_of_document),
      designer_route("documents/check", check_document),
      {.method = "POST", .path = "designer/uploads", .answer = receive_part, .takes_json = false},
      designer_route("uploads/discard", discard_upload),
  };
  std::ranges::move(flow_routes(), std::back_inserter(routes));

  std::ranges::move(mapping_routes(), std::back_inserter(routes));

  std::ranges::move(pipeline_routes(), std::back_inserter(routes));
  return routes;
}

}  // namespace millrace
