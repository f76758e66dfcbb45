#pragma once

#include <optional>
#include <string>

#include "base/json.h"
#include "script/syntax.h"

namespace millrace::designer {

/// `each(level, match(condition), name = $$)`, in the parts that a form shows. All but `regex` are expressions.
struct MappingRule {
  bool is_deep = false;
  std::string level;
  std::string regex;
  std::string condition = "true()";
  /// Empty keeps the column's name.
  std::string name;

  /// Nothing for an entry that is no rule, or that these parts cannot hold.
  static std::optional<MappingRule> of(const script::Node& entry);

  /// Takes the parts that `changes` has. Fails on one that does not parse.
  void update(const Json& changes);
  Json to_json() const;
  std::string text() const;
};

}  // namespace millrace::designer
