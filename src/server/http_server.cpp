#include "server/http_server.h"

// curl labels JSON as a form unless it is told otherwise.
#define CPPHTTPLIB_FORM_URL_ENCODED_PAYLOAD_MAX_LENGTH CPPHTTPLIB_PAYLOAD_MAX_LENGTH
// With the library's 5, clients that come together have their connections reset.
#define CPPHTTPLIB_LISTEN_BACKLOG SOMAXCONN
#include <httplib.h>

#include <thread>

#include "base/caught.h"
#include "pipeline_expressions/value.h"

namespace millrace {
namespace {

constexpr std::size_t largest_body_bytes = std::size_t{16} << 20;

ServedReply reply_to(const httplib::Request& received, const HttpServer::Handler& handler) {
  try {
    ServedRequest request{.method = received.method, .path = received.path, .body = received.body};
    for (const auto& [name, value] : received.params) request.query[name] = value;
    for (const auto& [name, value] : received.headers) request.headers[name] = value;
    request.is_abandoned = received.is_connection_closed;
    return handler(request);
  } catch (const std::exception&) {
    const Diagnostic failure = caught_diagnostic();
    return ServedReply::error(500, failure.code, failure.message);
  }
}

}  // namespace

ServedReply ServedReply::of(const Json& value, int status) { return {status, pipeline_expressions::to_text(value)}; }

ServedReply ServedReply::error(int status, const std::string& code, const std::string& message) {
  return of({{"error", {{"code", code}, {"message", message}}}}, status);
}

struct HttpServer::Listening {
  httplib::Server server;
  std::jthread thread;
};

HttpServer::HttpServer(const std::string& host, int port, const Handler& handler)
    : listening_(std::make_unique<Listening>()) {
  httplib::Server& server = listening_->server;
  const httplib::Server::Handler serve = [handler](const httplib::Request& request, httplib::Response& response) {
    ServedReply reply = reply_to(request, handler);
    response.status = reply.status;
    reply.headers.try_emplace("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'");
    for (const auto& [name, value] : reply.headers) response.set_header(name, value);
    if (reply.status == 401) response.set_header("WWW-Authenticate", "Bearer");
    if (!reply.body.empty()) response.set_content(std::move(reply.body), reply.content_type);
    if (!reply.file.empty()) response.set_file_content(reply.file, reply.content_type);
  };
  const std::string any_path = ".*";
  server.Get(any_path, serve).Post(any_path, serve).Put(any_path, serve).Delete(any_path, serve);
  server.Patch(any_path, serve).Options(any_path, serve);
  server.set_payload_max_length(largest_body_bytes).set_tcp_nodelay(true).set_keep_alive_timeout(1);
  server.set_default_headers(
      {{"Cache-Control", "no-store"}, {"Referrer-Policy", "no-referrer"}, {"X-Content-Type-Options", "nosniff"}});
  // The library's own choice lets a second server share the port unnoticed.
  server.set_socket_options([](socket_t socket) {
    const int on = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  });
  const int bound = port == 0 ? server.bind_to_any_port(host) : (server.bind_to_port(host, port) ? port : -1);
  if (bound < 0) {
    throw Error("cannot-listen", "cannot listen on {}, port {}", host, port)
        .hint("choose another port; `--port 0` takes any that is free");
  }
  address_ = fmt::format("http://{}:{}", host.find(':') == std::string::npos ? host : "[" + host + "]", bound);
  listening_->thread = std::jthread([&server] { server.listen_after_bind(); });
  server.wait_until_ready();
}

HttpServer::~HttpServer() { listening_->server.stop(); }

}  // namespace millrace
