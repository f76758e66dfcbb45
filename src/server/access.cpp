#include "server/access.h"

#include <arpa/inet.h>
#include <openssl/crypto.h>

#include "base/text.h"
#include "factory/json_access.h"
#include "pipeline_expressions/guid.h"

namespace millrace {
namespace {

struct HostAndPort {
  explicit HostAndPort(const std::string& text) {
    const std::size_t end = text.starts_with('[') ? text.find("]:") : text.find(':');
    name = ascii_lower(text.substr(0, end));
    std::erase_if(name, [](char symbol) { return symbol == '[' || symbol == ']'; });
    if (end != std::string::npos) port = text.substr(text.find(':', end) + 1);
  }

  bool is_loopback() const { return name == "localhost" || name == loopback_host || name == "::1"; }
  bool is_numeric() const {
    in6_addr address{};
    return ::inet_pton(AF_INET, name.c_str(), &address) == 1 || ::inet_pton(AF_INET6, name.c_str(), &address) == 1;
  }

  std::string name;
  std::string port;
};

}  // namespace

std::string random_token() {
  std::string token = pipeline_expressions::random_guid();
  std::erase(token, '-');
  return token;
}

bool is_token(std::string_view offered, std::string_view token) {
  return offered.size() == token.size() && CRYPTO_memcmp(offered.data(), token.data(), token.size()) == 0;
}

bool is_foreign(const ServedRequest& request, const std::string& host) {
  const HostAndPort asked(text_property(request.headers, "Host"));
  const bool listens_everywhere = host == "0.0.0.0" || host == "::";
  if (!asked.is_loopback() && asked.name != ascii_lower(host) && !(listens_everywhere && asked.is_numeric()))
    return true;
  if (property(request.headers, "Origin").is_null()) return false;
  constexpr std::string_view scheme = "http://";
  const std::string origin = text_property(request.headers, "Origin");
  if (!origin.starts_with(scheme)) return true;
  const HostAndPort page(origin.substr(scheme.size()));
  return page.port != asked.port || (page.name != asked.name && !(page.is_loopback() && asked.is_loopback()));
}

}  // namespace millrace
