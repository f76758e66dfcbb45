#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "base/json.h"

namespace millrace {

struct ServedRequest {
  std::string method;
  /// Decoded, without the query.
  std::string path;
  /// Objects of text.
  Json query = Json::object();
  Json headers = Json::object();
  std::string body;
  /// Whether the client has hung up. Any thread may ask, until the request is answered.
  std::function<bool()> is_abandoned = [] { return false; };
};

struct ServedReply {
  int status = 200;
  std::string body;
  std::string content_type = "application/json";
  std::map<std::string, std::string> headers;
  /// In place of `body`, a file that is sent without being held in memory.
  std::string file;

  static ServedReply of(const Json& value, int status = 200);
  /// In the shape of Azure's errors.
  static ServedReply error(int status, const std::string& code, const std::string& message);
};

/// Serves from its own threads until it is destroyed.
class HttpServer {
 public:
  using Handler = std::function<ServedReply(const ServedRequest&)>;

  /// With port 0, the system picks one.
  HttpServer(const std::string& host, int port, const Handler& handler);
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  /// Such as `http://127.0.0.1:8642`.
  const std::string& address() const { return address_; }

 private:
  struct Listening;
  std::unique_ptr<Listening> listening_;
  std::string address_;
};

}  // namespace millrace
