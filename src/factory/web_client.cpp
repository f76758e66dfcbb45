#include "factory/web_client.h"

#include <arrow/util/uri.h>

#include "base/text.h"
#include "factory/json_access.h"
#include "pipeline_expressions/value.h"
#include "stores/url.h"
#include "stores/wildcards.h"

namespace millrace {
namespace {

constexpr int most_redirects = 10;

Json read_replies(const std::string& file) {
  try {
    const Json replies = pipeline_expressions::parse_json(read_definition_text(file));
    if (replies.is_array()) return replies;
    throw Error("bad-replies", "a file of replies holds an array").hint(R"(write [{{"path": "/a", "body": {{}}}}])");
  } catch (Error& error) {
    throw error.in_file(file, error.diagnostic().line);
  }
}

/// The first entry whose `method` and `path` fit. A path with no query fits any.
HttpReply recorded_reply(const Route& route, const std::string& method) {
  const std::string path = arrow::util::UriUnescape(route.path.starts_with('/') ? route.path : "/" + route.path);
  const std::string bare_path = path.substr(0, path.find('?'));
  for (const Json& entry : read_replies(route.replies)) {
    const std::string wanted_method = text_property(entry, "method");
    const std::string pattern = text_property(entry, "path");
    if (!wanted_method.empty() && !equal_ignoring_case(wanted_method, method)) continue;
    if (!pattern.empty() && !copy_name_matches(pattern, path) && !copy_name_matches(pattern, bare_path)) continue;
    HttpReply reply{.status = static_cast<int>(integer_property(entry, "status", 200)),
                    .body = text_property(entry, "body")};
    for (const auto& [name, value] : object_property(entry, "headers")) {
      reply.headers.emplace_back(name, pipeline_expressions::to_text(value));
    }
    return reply;
  }
  throw Error("no-reply", "no reply is given for {} {}", method, bare_path)
      .in_file(route.replies)
      .hint(R"(add {{"method": "{}", "path": "{}", "body": {{}}}})", method, bare_path);
}

/// Pipelines read Key Vault through its REST address, since only linked services can refer to a secret.
std::optional<HttpReply> vault_reply(const HttpRequest& request, const Connections& connections) {
  const std::string address = shown_url(request.url);
  const std::vector<std::string> parts = split_text(address, '/');
  if (request.method != "GET" || parts.size() < 5 || parts[3] != "secrets" || parts[4].empty()) return std::nullopt;
  const std::size_t vault_end = parts[2].find(".vault.");
  if (vault_end == std::string::npos) return std::nullopt;
  const Json body = {{"value", connections.vault_secret(parts[2].substr(0, vault_end), parts[4])}, {"id", address}};
  return HttpReply{.status = 200, .body = pipeline_expressions::to_text(body)};
}

bool is_redirect(const HttpReply& reply) {
  return reply.status >= 301 && reply.status <= 308 && !header_value(reply.headers, "Location").empty();
}

}  // namespace

WebClient::WebClient(const Connections& connections, const Cancellation& cancellation, HttpRequest request,
                     std::function<HttpHeaders()> credentials)
    : connections_(connections),
      cancellation_(cancellation),
      request_(std::move(request)),
      credentials_(std::move(credentials)) {}

HttpReply WebClient::send(const std::optional<Route>& route) {
  if (!route) {
    request_.url = normalize_url(request_.url);
    const auto secret = connections_.route(request_.url) ? std::nullopt : vault_reply(request_, connections_);
    if (secret) return *secret;
  }
  HttpReply reply = exchange(route ? *route : bound_route());
  for (int redirects = 0; is_redirect(reply); ++redirects) {
    if (redirects == most_redirects) throw Error("limit", "{} redirects more than {} times", address(), most_redirects);
    if (reply.status == 303 || (reply.status < 303 && request_.method == "POST")) {
      request_.method = "GET";
      request_.body.reset();
    }
    reply = exchange(move_to(header_value(reply.headers, "Location")));
  }
  return reply;
}

HttpReply WebClient::get_location(const HttpReply& reply) {
  request_.method = "GET";
  request_.body.reset();
  return send(move_to(header_value(reply.headers, "Location")));
}

std::string WebClient::address() const {
  return request_.url.empty() ? "the file of replies" : shown_url(request_.url);
}

HttpReply WebClient::exchange(const Route& route) {
  if (!route.replies.empty()) return recorded_reply(route, request_.method);
  request_.url = route.url;
  if (first_origin_.empty()) first_origin_ = origin_of(route.url);
  HttpRequest request = request_;
  if (origin_of(route.url) == first_origin_) {
    std::ranges::move(credentials_(), std::back_inserter(request.headers));
  } else {
    // Any header may be a key, and it was meant for the first server.
    std::erase_if(request.headers,
                  [](const auto& header) { return !equal_ignoring_case(header.first, "Content-Type"); });
  }
  return send_request(request, cancellation_);
}

Route WebClient::move_to(const std::string& location) {
  const std::string from = address();
  request_.url = normalize_url(location, request_.url);
  try {
    return connections_.is_bound_target(request_.url) ? Route{request_.url} : bound_route();
  } catch (Error& error) {
    throw error.note("the reply of {} leads there", from);
  }
}

Route WebClient::bound_route() const {
  if (auto route = connections_.route(request_.url)) return *std::move(route);
  throw Error("unbound-address", "{} is not bound, so it was not contacted", address())
      .hint(
          "to call it, pass `--connect {0}={0}`; to mock it, put another address or a file of replies after the `=`; "
          "or add the same under [urls] in connections.toml",
          origin_of(request_.url));
}

}  // namespace millrace
