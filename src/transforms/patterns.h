#pragma once

#include <optional>
#include <string>
#include <vector>

#include "transforms/binder.h"

namespace millrace {

/// `each(level, match(...), name = value, ...)`, or `every(...)` to go down to the leaves.
class ColumnPattern {
 public:
  static bool is_pattern(const script::Node& node) { return node.is_call("each") || node.is_call("every"); }

  /// `scope` outlives the pattern.
  ColumnPattern(const script::Node& node, const Scope& scope);

  struct Result {
    std::string name;
    Expression value;
    PatternColumn matched;
  };
  /// For each matching column in order, each assignment's result. With no assignment, the column as it is.
  std::vector<Result> apply() const;

  /// The struct whose fields are tried, if it is not the row.
  const script::Node* level() const { return level_; }

 private:
  void collect(const PatternColumn& candidate, std::vector<PatternColumn>& candidates) const;
  std::vector<PatternColumn> candidates() const;
  bool matches(PatternColumn& candidate) const;
  Json value_for(const script::Node& node, const PatternColumn& candidate, PatternColumn::Part part) const;

  const script::Node& node_;
  const Scope& scope_;
  script::Node level_from_call_;
  const script::Node* level_ = nullptr;
  std::vector<const script::Node*> conditions_;
  const script::Node* regex_ = nullptr;
  std::vector<const script::Node*> assignments_;
};

/// The name on the left of `name = value`, outside a pattern.
std::string assigned_name(const script::Node& assignment, const Scope& scope);

/// The struct inside any number of lists, or nothing if the type is not that.
const arrow::DataType* struct_within(const TypePtr& type);

}  // namespace millrace
