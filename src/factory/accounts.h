#pragma once

#include <string>

#include "base/json.h"
#include "factory/factory.h"

namespace millrace {

/// Blob, Data Lake, S3, a file share and their kin.
bool is_file_store(const Resource& service);

/// The account that a file store names with these parameter values, however it is spelt: the Blob and Data Lake
/// addresses of one account give the same text. It holds no secret. Empty if the definition does not tell.
std::string account_of(const Resource& service, const Json& parameters);

}  // namespace millrace
