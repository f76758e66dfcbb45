#pragma once

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>

#include "base/diagnostic.h"

namespace millrace {

inline std::error_code last_system_error() { return {errno, std::generic_category()}; }

/// `action` completes "cannot ...".
inline Error file_error(std::string_view action, const std::string& name, std::error_code cause = last_system_error()) {
  Error error("file-access", "cannot {}: {}", action, cause.message());
  error.in_file(name);
  if (cause == std::errc::no_such_file_or_directory) error.hint("check the path");
  if (cause == std::errc::permission_denied) error.hint("check the permissions of the file and its folders");
  if (cause == std::errc::no_space_on_device) error.hint("free some space, or write to another disk");
  return error;
}

}  // namespace millrace
