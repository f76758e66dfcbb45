#include "server/api.h"

#include <algorithm>

#include "base/caught.h"
#include "base/text.h"
#include "factory/json_access.h"
#include "pipeline_expressions/value.h"
#include "server/access.h"

namespace millrace {
namespace {

constexpr std::string_view factory_prefix =
    "subscriptions/*/resourceGroups/*/providers/Microsoft.DataFactory/factories/*";

constexpr std::string_view front_page = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>millrace</title>
<h1>millrace</h1>
<p>This server answers the REST calls of Data Factory and Synapse for one factory.
Send the token in its address as <code>Authorization: Bearer TOKEN</code>.</p>
</html>
)";

std::vector<std::string> segments_of(std::string_view path) {
  std::vector<std::string> segments = split_text(path, '/');
  std::erase(segments, "");
  return segments;
}

/// The segments that stand for each `*`; nothing if the path is another.
std::optional<std::vector<std::string>> match(std::span<const std::string> segments, std::string_view route) {
  const std::vector<std::string> wanted = segments_of(route);
  if (wanted.size() != segments.size()) return std::nullopt;
  std::vector<std::string> names;
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (wanted[index] == "*") {
      names.push_back(segments[index]);
    } else if (!equal_ignoring_case(wanted[index], segments[index])) {
      return std::nullopt;
    }
  }
  return names;
}

int status_for(const std::string& code) {
  if (code == "unknown-resource" || code == "unknown-run") return 404;
  if (code == "conflict") return 409;
  return code == "internal" || code == "history" || code == "file-access" || code == "out-of-memory" ? 500 : 400;
}

bool bears(const ServedRequest& request, const std::string& token) {
  constexpr std::string_view scheme = "bearer ";
  const std::string header = text_property(request.headers, "Authorization");
  return ascii_lower(header).starts_with(scheme) && is_token(header.substr(scheme.size()), token);
}

}  // namespace

RestApi::RestApi(Runner& runner, TriggerService& triggers, WorkspaceSource open_workspace, std::string host)
    : runner_(runner),
      triggers_(triggers),
      open_workspace_(std::move(open_workspace)),
      host_(std::move(host)),
      token_(random_token()),
      routes_(run_routes()) {
  std::ranges::move(definition_routes(), std::back_inserter(routes_));
}

ServedReply RestApi::answer(const ServedRequest& request) const {
  if (is_foreign(request, host_))
    return ServedReply::error(403, "forbidden", "the Origin or the Host is not this server's");
  if ((request.method == "GET" || request.method == "HEAD") && (request.path == "/" || request.path == "/index.html")) {
    return {.body = std::string(front_page), .content_type = "text/html; charset=utf-8"};
  }
  if (!bears(request, token_)) {
    return ServedReply::error(401, "unauthorized",
                              "send the token that `serve` printed as `Authorization: Bearer TOKEN`");
  }
  const std::shared_ptr<const Workspace> workspace = open_workspace_();
  try {
    const Json body = request.body.empty() ? Json() : pipeline_expressions::parse_json(request.body);
    return dispatch(request, {.runner = runner_,
                              .triggers = triggers_,
                              .workspace = workspace,
                              .query = request.query,
                              .body = body.is_null() ? Json::object() : body});
  } catch (const std::exception&) {
    const Diagnostic failure = workspace->connections.secrets().redact(caught_diagnostic());
    std::string text = failure.to_text();
    text.pop_back();
    return ServedReply::error(status_for(failure.code), failure.code, text);
  }
}

ServedReply RestApi::dispatch(const ServedRequest& request, ApiCall call) const {
  const std::vector<std::string> all_segments = segments_of(request.path);
  std::span<const std::string> segments = all_segments;
  const auto start = segments.first(std::min(segments.size(), segments_of(factory_prefix).size()));
  if (match(start, factory_prefix)) {
    call.prefix = fmt::format("/{}", fmt::join(start, "/"));
    segments = segments.subspan(start.size());
  }
  bool is_known_path = false;
  for (const ApiRoute& route : routes_) {
    auto names = match(segments, route.path);
    is_known_path = is_known_path || names;
    if (!names || route.method != request.method) continue;
    call.names = std::move(*names);
    return route.answer(call);
  }
  return is_known_path ? ServedReply::error(405, "bad-method", "this path does not take that method")
                       : ServedReply::error(404, "not-found", "there is no such path");
}

}  // namespace millrace
