#include "server/callback.h"

#include "pipeline_expressions/value.h"
#include "server/access.h"

namespace millrace {

CallbackListener listen_for_callback(std::function<void(Json body)> on_call) {
  const std::string host(loopback_host);
  const std::string path = "/callback/" + random_token();
  const auto serve = [host, path, on_call = std::move(on_call)](const ServedRequest& request) {
    if (is_foreign(request, host) || request.method != "POST" || !is_token(request.path, path)) {
      return ServedReply::error(404, "not-found", "POST to the address in `callBackUri`");
    }
    try {
      on_call(request.body.empty() ? Json::object() : pipeline_expressions::parse_json(request.body));
    } catch (const Error& error) {
      return ServedReply::error(400, error.diagnostic().code, error.what());
    }
    return ServedReply();
  };
  const auto server = std::make_shared<HttpServer>(host, 0, serve);
  return {server->address() + path, server};
}

}  // namespace millrace
