#include "stores/remote/remote_store.h"

#include "stores/retry.h"

namespace millrace {

ObjectName::ObjectName(const std::string& key)
    : container(key.substr(0, key.find('/'))), name(key.substr(std::min(container.size() + 1, key.size()))) {}

void throw_store_failure(int http_status, std::string_view code, std::string_view message) {
  // Later lines quote the request.
  message = message.substr(0, message.find_first_of("\r\n"));
  if (http_status <= 0) {
    throw TransientError(Error("unreachable", "{}", message).hint("check the address, and that the server is running"));
  }
  Error error("store-access", "the server says {}{}{}{}{}", http_status, code.empty() ? "" : " ", code,
              message.empty() ? "" : ": ", message);
  if (http_status == 401 || http_status == 403) {
    error.hint("check the credentials, that they have not expired, and that they allow this");
  }
  if (http_status == 301) error.hint("name the bucket's own region with `region=` in the URL");
  if (code == "NoSuchBucket") error.hint("make the bucket, or add `allow_bucket_creation=true` to the URL");
  // S3 gives the first with a 400, and the second, for a write that raced another, with a 409.
  if (is_transient_status(http_status) || code == "RequestTimeout" || code == "ConditionalRequestConflict") {
    throw TransientError(error);
  }
  throw Error(error);
}

}  // namespace millrace
