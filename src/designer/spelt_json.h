#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace millrace::designer {

/// A JSON value that knows how its text spells it. The text must outlive it.
struct SpeltJson {
  enum class Kind : std::uint8_t { literal, string, array, object };

  Kind kind = Kind::literal;
  /// From its key to its start. For an item, it is empty and lies at the start.
  std::string_view head;
  std::string_view text;
  std::string key;
  /// Of a string, without escapes; of a number, `true`, `false` or `null`, as written.
  std::string value;
  /// Of members with one key, only the last is here.
  std::vector<SpeltJson> children;
  bool repeats_a_key = false;

  bool is_container() const { return kind == Kind::array || kind == Kind::object; }
  /// Null if there is none.
  const SpeltJson* member(std::string_view name) const;
  /// Gives each string the value that `other` has in its place.
  void take_strings(const Json& other);
  /// With no white space.
  std::string compact() const;
};

/// `text` must be known to be JSON.
SpeltJson spelling_of(std::string_view text);

std::string json_string(const std::string& value);

}  // namespace millrace::designer
