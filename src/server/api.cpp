#include "server/api.h"

#include <arrow/util/uri.h>

#include <algorithm>

#include "base/caught.h"
#include "base/text.h"
#include "factory/json_access.h"
#include "pipeline_expressions/value.h"
#include "server/access.h"
#include "server/page.h"

namespace millrace {
namespace {

constexpr std::string_view factory_prefix =
    "subscriptions/*/resourceGroups/*/providers/Microsoft.DataFactory/factories/*";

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

JobSettings settings_for_a_call(const JobSettings& served) {
  JobSettings settings{.resources = served.resources, .skip_bad_files = served.skip_bad_files, .now = served.now};
  settings.resources.cancellation = std::make_shared<Cancellation>();
  return settings;
}

ServedReply refusal(const Diagnostic& failure) {
  std::string text = failure.to_text();
  text.pop_back();
  return ServedReply::of({{"error", {{"code", failure.code}, {"message", text}, {"diagnostic", failure.to_json()}}}},
                         status_for(failure.code));
}

}  // namespace

RestApi::RestApi(Runner& runner, TriggerService& triggers, WorkspaceSource open_workspace, std::string host)
    : runner_(runner),
      triggers_(triggers),
      open_workspace_(std::move(open_workspace)),
      host_(std::move(host)),
      token_(random_token()),
      routes_(run_routes()),
      transfers_([this] { return open_workspace_()->connections.data(); }) {
  std::ranges::move(definition_routes(), std::back_inserter(routes_));
  std::ranges::move(designer_routes(), std::back_inserter(routes_));
}

ServedReply RestApi::answer(const ServedRequest& request) const {
  if (is_foreign(request, host_))
    return ServedReply::error(403, "forbidden", "the Origin or the Host is not this server's");
  if (request.method == "GET" || request.method == "HEAD") {
    if (auto file = page_file(request.path)) return std::move(*file);
    if (auto file = download(request.path)) return std::move(*file);
  }
  if (!bears(request, token_)) {
    return ServedReply::error(401, "unauthorized",
                              "send the token that `serve` printed as `Authorization: Bearer TOKEN`");
  }
  std::shared_ptr<const Workspace> workspace;
  try {
    workspace = open_workspace_();
    return dispatch({.runner = runner_,
                     .triggers = triggers_,
                     .workspace = workspace,
                     .query = request.query,
                     .request = request,
                     .settings = settings_for_a_call(runner_.settings().job),
                     .transfers = transfers_});
  } catch (const std::exception&) {
    if (workspace) return refusal(workspace->connections.secrets().redact(caught_diagnostic()));
    // With no workspace, nothing knows the secrets that an excerpt may hold.
    Diagnostic failure = caught_diagnostic();
    failure.excerpt.clear();
    ServedReply reply = refusal(failure);
    reply.status = 500;
    return reply;
  }
}

/// A link cannot carry the token, so the file's id stands for it.
std::optional<ServedReply> RestApi::download(const std::string& path) const {
  const auto names = match(segments_of(path), "designer/downloads/*");
  const auto file = names ? transfers_.find(names->front()) : std::nullopt;
  if (!file) return std::nullopt;
  const std::string disposition = "attachment; filename*=UTF-8''" + arrow::util::UriEscape(file->filename().string());
  return ServedReply{
      .content_type = "application/octet-stream", .headers = {{"Content-Disposition", disposition}}, .file = *file};
}

ServedReply RestApi::dispatch(ApiCall call) const {
  const ServedRequest& request = call.request;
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
    if (route.takes_json && !request.body.empty()) call.body = pipeline_expressions::parse_json(request.body);
    if (call.body.is_null()) call.body = Json::object();
    return route.answer(call);
  }
  return is_known_path ? ServedReply::error(405, "bad-method", "this path does not take that method")
                       : ServedReply::error(404, "not-found", "there is no such path");
}

}  // namespace millrace
