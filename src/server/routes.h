#pragma once

#include <functional>
#include <string>
#include <vector>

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
};

struct ApiRoute {
  std::string method;
  /// Such as `pipelines/*/createRun`. Case is ignored.
  std::string path;
  std::function<ServedReply(const ApiCall&)> answer;
};

/// Pipeline runs, activity runs, trigger runs and events.
std::vector<ApiRoute> run_routes();
/// Pipelines, triggers, data flows, datasets and linked services.
std::vector<ApiRoute> definition_routes();

}  // namespace millrace
