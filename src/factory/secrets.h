#pragma once

#include <set>
#include <shared_mutex>
#include <string>

#include "base/diagnostic.h"
#include "base/json.h"

namespace millrace {

/// The secrets that this process has met, so that they can be kept out of logs, history and replies.
/// Threads may share it.
class Secrets {
 public:
  static constexpr std::string_view mask = "**********";

  /// Hides `secret` from now on, also where it is escaped for a URL or for JSON, or in Base64.
  void add(const std::string& secret);
  /// Adds each string in `value`, at any depth, but for those so short that they are common text.
  void add_strings_in(const Json& value);

  std::string redact_text(std::string text) const;
  /// Every string and key, and the value of every `{"type": "SecureString"}`.
  Json redact(const Json& value) const;
  Diagnostic redact(Diagnostic diagnostic) const;

 private:
  mutable std::shared_mutex mutex_;
  std::set<std::string, std::less<>> spellings_;
};

/// Whether `value` is `{"type": "SecureString", "value": ...}`.
bool is_secure_string(const Json& value);

}  // namespace millrace
