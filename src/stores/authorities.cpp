#include "stores/authorities.h"

#include <curl/curl.h>
#include <unistd.h>

#include <cstdlib>

namespace millrace {

std::string certificate_authorities() {
  if (const char* named = std::getenv("SSL_CERT_FILE"); named != nullptr && *named != '\0') return named;
  const char* own = curl_version_info(CURLVERSION_NOW)->cainfo;
  if (own == nullptr || access(own, R_OK) == 0) return {};
  for (const char* file :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}) {
    if (access(file, R_OK) == 0) return file;
  }
  return {};
}

}  // namespace millrace
