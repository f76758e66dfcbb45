#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/json.h"
#include "base/text.h"

namespace millrace::designer {

struct Label {
  std::string english;
  std::string japanese;

  Json json() const { return {{"en", english}, {"ja", japanese}}; }
};

/// One field of a form, as `web/src/components/form/fields.ts` reads it. A path is keys joined by dots.
class Field {
 public:
  Field(std::string_view path, std::string_view kind, const Label& label)
      : declared_({{"path", split_text(path, '.')}, {"kind", kind}, {"label", label.json()}}) {}

  Field& help(const Label& text) { return with("help", text.json()); }
  Field& group(const Label& title) { return with("group", title.json()); }
  Field& fallback(Json value) { return with("default", std::move(value)); }
  Field& required() { return with("required", true); }
  Field& choices(const std::vector<std::string>& values) {
    for (const std::string& value : values) declared_["choices"].push_back({{"value", value}});
    return *this;
  }
  /// Shows it only while another field has one of `values`.
  Field& when(std::string_view path, const std::vector<Json>& values) {
    declared_["when"].push_back({{"path", split_text(path, '.')}, {"oneOf", values}});
    return *this;
  }
  Field& with(const std::string& key, Json value) {
    declared_[key] = std::move(value);
    return *this;
  }

  const Json& json() const { return declared_; }

 private:
  Json declared_;
};

}  // namespace millrace::designer
