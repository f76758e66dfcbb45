#pragma once

#include "base/json.h"

namespace millrace {

/// `definition` with the passwords, keys and tokens that are written in it masked. They are known by where they stand:
/// under a name such as `password`, in a secure string, or in a connection string or an address.
Json without_credentials(const Json& definition);

}  // namespace millrace
