#pragma once

#include <string>
#include <string_view>

#include "server/http_server.h"

namespace millrace {

constexpr std::string_view loopback_host = "127.0.0.1";

/// Unguessable, and safe in an address.
std::string random_token();

/// Takes as long however much of the token is right.
bool is_token(std::string_view offered, std::string_view token);

/// Whether a page of another site may have sent the request to a server that listens on `host`: by its `Origin`, or
/// by a `Host` that the site has made to resolve to this machine.
bool is_foreign(const ServedRequest& request, const std::string& host);

}  // namespace millrace
