#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/cancellation.h"

namespace millrace {

using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

/// Names ignore case. Empty if there is none.
std::string header_value(const HttpHeaders& headers, std::string_view name);

struct HttpRequest {
  std::string method;
  std::string url;
  HttpHeaders headers;
  std::optional<std::string> body;
  std::chrono::milliseconds timeout = std::chrono::minutes(1);
};

struct HttpReply {
  int status = 0;
  HttpHeaders headers;
  std::string body;
};

/// One exchange, with whatever status. It follows no redirect, since only the caller knows where one may lead.
HttpReply send_request(const HttpRequest& request, const Cancellation& cancellation);

}  // namespace millrace
