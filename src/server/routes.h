#pragma once

#include <functional>
#include <string>
#include <vector>

#include "designer/transfers.h"
#include "pipelines/triggers/trigger_service.h"
#include "server/http_server.h"

namespace millrace {

/// A request that has been let in, and all that answering it may use.
struct ApiCall {
  Runner& runner;
  TriggerService& triggers;
  std::shared_ptr<const Workspace> workspace;
  /// Data Factory's, up to the factory's name. Empty for Synapse.
  std::string prefix;
  /// What stood in the path for each `*` of the route.
  std::vector<std::string> names;
  Json query;
  Json body;
  const ServedRequest& request;
  /// Those of `serve`, but silent and with a cancellation of their own.
  JobSettings settings;
  designer::Transfers& transfers;
};

struct ApiRoute {
  std::string method;
  /// Such as `pipelines/*/createRun`. Case is ignored.
  std::string path;
  std::function<ServedReply(const ApiCall&)> answer;
  bool takes_json = true;
};

/// Pipeline runs, activity runs, trigger runs and events.
std::vector<ApiRoute> run_routes();
/// Pipelines, triggers, data flows, datasets and linked services.
std::vector<ApiRoute> definition_routes();

/// POST /designer/PATH. The workspace has the body's `drafts` laid over it, no link is followed out of it, and the
/// call's work is cancelled when the page stops waiting.
ApiRoute designer_route(const std::string& path, std::function<Json(const ApiCall&)> answer);
/// All that the page asks: documents and uploads, and the lists below.
std::vector<ApiRoute> designer_routes();
std::vector<ApiRoute> flow_routes();
std::vector<ApiRoute> mapping_routes();
std::vector<ApiRoute> pipeline_routes();

}  // namespace millrace
