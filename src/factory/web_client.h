#pragma once

#include <functional>
#include <optional>
#include <string>

#include "factory/connections.h"
#include "stores/http.h"

namespace millrace {

/// Makes one call, and those that follow from it, to bound addresses only.
class WebClient {
 public:
  /// `credentials` gives more headers. It is not asked if a file of replies answers.
  WebClient(const Connections& connections, const Cancellation& cancellation, HttpRequest request,
            std::function<HttpHeaders()> credentials);

  /// Sends the request by `route`, or by that of its address, and follows redirects. Fails if an address is not bound.
  HttpReply send(const std::optional<Route>& route = {});
  /// Gets the address that the last reply names as its `Location`.
  HttpReply get_location(const HttpReply& reply);

  /// The last address called, fit for a message.
  std::string address() const;

 private:
  HttpReply exchange(const Route& route);
  Route move_to(const std::string& location);
  Route bound_route() const;

  const Connections& connections_;
  const Cancellation& cancellation_;
  HttpRequest request_;
  std::function<HttpHeaders()> credentials_;
  std::string first_origin_;
};

}  // namespace millrace
