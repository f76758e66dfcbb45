#pragma once

#include <string>

namespace millrace {

/// The file of certificate authorities to trust, or nothing for libcurl's own: SSL_CERT_FILE if it is set, and the
/// system's where libcurl has been moved away from its own, as in the archive.
std::string certificate_authorities();

}  // namespace millrace
