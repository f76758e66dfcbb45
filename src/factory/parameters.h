#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "factory/factory.h"

namespace millrace {

/// The `-p KEY=VALUE` of a command. Keys ignore case. It remembers what was asked for, so that a misspelt key can be
/// refused instead of leaving a default in force.
class GivenParameters {
 public:
  GivenParameters() = default;
  /// Fails on an assignment with no `=`. The last value of a key wins.
  explicit GivenParameters(std::span<const std::string> assignments);

  /// The plain value for `key`, if one was given.
  std::optional<std::string> take(std::string_view key);

  /// Drops the keys that have been taken.
  void forget_used();

  std::vector<std::string> unused_keys() const;
  /// Fails on the first unused key, suggesting the nearest that was asked for.
  void refuse_unused() const;

 private:
  struct Given {
    std::string key;
    std::string value;
    bool used = false;
  };

  std::map<std::string, Given> given_;
  std::set<std::string> asked_;
};

/// `text` as a value of a declared `type`, which is in lower case. Nothing if it is not one.
std::optional<Json> typed_value(const std::string& text, const std::string& type);

/// Where a resource's parameters get their values. The first that has one wins: `-p STREAM.NAME`, `from_activity`,
/// `-p NAME`, `from_reference`, the declared default.
struct ParameterSources {
  std::string stream;
  Json from_activity = Json::object();
  Json from_reference = Json::object();
};

/// An object of the declared parameters, for an expression context. Using one that has no value says which `-p` to
/// pass.
Json parameter_values(const Resource& resource, const ParameterSources& sources, GivenParameters& given);

}  // namespace millrace
