#include "factory/secrets.h"

#include <arrow/util/base64.h>
#include <arrow/util/uri.h>

#include <algorithm>
#include <mutex>

#include "base/text.h"
#include "factory/json_access.h"
#include "pipeline_expressions/value.h"

namespace millrace {
namespace {

constexpr std::size_t shortest_telling_text = 6;

/// The length of the longest secret that `text` starts with, or of the start of one that a message cut short.
std::size_t secret_length_at(std::string_view text, const std::set<std::string, std::less<>>& spellings) {
  std::size_t found = 0;
  for (std::size_t length = 1; length <= text.size(); ++length) {
    const std::string_view start = text.substr(0, length);
    const auto next = spellings.lower_bound(start);
    if (next == spellings.end() || !next->starts_with(start)) break;
    if (*next == start || (length >= shortest_telling_text && text.substr(length).starts_with("..."))) found = length;
  }
  return found;
}

}  // namespace

void Secrets::add(const std::string& secret) {
  if (secret.empty()) return;
  const std::string quoted = pipeline_expressions::to_text(Json::array({secret}));
  const std::unique_lock lock(mutex_);
  spellings_.insert({secret, arrow::util::UriEscape(secret), quoted.substr(2, quoted.size() - 4),
                     arrow::util::base64_encode(secret)});
}

void Secrets::add_strings_in(const Json& value) {
  if (value.is_structured()) {
    for (const Json& child : is_secure_string(value) ? property(value, "value") : value) add_strings_in(child);
  } else if (value.is_string() && value.get_ref<const std::string&>().size() >= shortest_telling_text) {
    add(value);
  }
}

std::string Secrets::redact_text(std::string text) const {
  const std::shared_lock lock(mutex_);
  if (spellings_.empty()) return text;
  std::string shown;
  std::size_t hidden_until = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t length = secret_length_at(std::string_view(text).substr(at), spellings_);
    if (at >= hidden_until) shown += length > 0 ? mask : std::string_view(text).substr(at, 1);
    hidden_until = std::max(hidden_until, at + length);
  }
  return shown;
}

Json Secrets::redact(const Json& value) const {
  if (value.is_string()) return redact_text(value);
  if (is_secure_string(value)) return {{"type", "SecureString"}, {"value", mask}};
  if (!value.is_structured()) return value;
  Json shown(value.type());
  if (value.is_array()) {
    for (const Json& item : value) shown.push_back(redact(item));
  } else {
    for (const auto& [key, child] : value.get_ref<const Json::object_t&>()) shown[redact_text(key)] = redact(child);
  }
  return shown;
}

Diagnostic Secrets::redact(Diagnostic diagnostic) const {
  for (std::string* text : {&diagnostic.message, &diagnostic.file, &diagnostic.excerpt, &diagnostic.hint}) {
    *text = redact_text(*text);
  }
  for (std::string& note : diagnostic.notes) note = redact_text(note);
  return diagnostic;
}

bool is_secure_string(const Json& value) { return equal_ignoring_case(text_property(value, "type"), "SecureString"); }

}  // namespace millrace
