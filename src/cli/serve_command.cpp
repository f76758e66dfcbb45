#include "base/text.h"
#include "cli/pipeline_support.h"
#include "factory/json_access.h"
#include "server/api.h"

namespace millrace {
namespace {

/// One that cannot start is no reason to keep the others, or the API, from working.
void start_triggers(const Factory& factory, TriggerService& triggers, Console& console) {
  for (const std::string& name : factory.names(ResourceKind::trigger)) {
    try {
      const std::string state = text_property(factory.get(ResourceKind::trigger, name).properties, "runtimeState");
      if (equal_ignoring_case(state, "Started")) {
        triggers.start(name);
      } else {
        console.message(printable(name) + ": not started, since its `runtimeState` is not Started\n");
      }
    } catch (Error& error) {
      console.diagnostic(error.note("the trigger `{}` was not started", name).diagnostic());
    }
  }
}

}  // namespace

void serve_command(const FactoryRequest& request, const JobSettings& settings, Console& console) {
  WorkspaceOptions options = request.workspace;
  options.may_be_empty = true;
  const WorkspaceSource workspaces = [&] { return open_workspace(options); };
  const std::shared_ptr<const Workspace> workspace = workspaces();
  History history(workspace->connections.data());
  Runner runner(history, runner_settings(request, settings, console));
  TriggerService triggers(runner, workspaces);
  const RestApi api(runner, triggers, workspaces, request.host);
  const HttpServer server(request.host, request.port, [&](const ServedRequest& call) { return api.answer(call); });
  if (request.starts_triggers) {
    start_triggers(workspace->factory, triggers, console);
  } else if (!workspace->factory.names(ResourceKind::trigger).empty()) {
    console.message("no trigger fires until it is started through the API; `--triggers` starts them now\n");
  }
  const std::string address = fmt::format("{}/?token={}", server.address(), api.token());
  if (console.json) {
    console.result_json({{"url", address}, {"token", api.token()}});
  } else {
    console.result(address + "\n");
  }
  while (!runner.stop().requested()) {
    runner.clock().pause(std::chrono::seconds(1), [&] { return runner.stop().requested(); });
    history.recover();
  }
}

}  // namespace millrace
