#pragma once

#include <optional>

#include "engine/joining/join.h"
#include "transforms/binder.h"

/// What join, lookup, exists and `expectExists` have in common.
namespace millrace {

/// Two streams side by side, as a condition sees them and a join gives them.
class JoinInputs {
 public:
  JoinInputs(Binding& binding, Stream left, Stream right);

  const Stream& both() const { return both_; }
  int left_width() const { return static_cast<int>(left_.columns.size()); }

  /// The statement's condition. Its other arguments, if it may have any, are returned in `rest`.
  const script::Node& written_condition(std::vector<const script::Node*>* rest = nullptr) const;
  Expression bind_condition(const script::Node& condition);

  enum class Promise : std::uint8_t { none, both_sorted, right_grouped };
  struct Request {
    Expression condition;
    bool keeps_left = false;
    bool keeps_right = false;
    bool first_match_only = false;
    Promise promise = Promise::none;
    /// Reorders the right, after any promise has been checked.
    std::function<Stream(const Stream&)> arrange_right;
  };
  /// The columns of `both`, and last a hidden one that says whether the row is a match.
  Stream join(const Request& request);

  /// The left, with a last hidden column that says whether the row has a match.
  Stream marked(const Expression& condition, bool keeps_unmatched);

 private:
  Binding& binding_;
  Stream left_;
  Stream right_;
  Stream both_;
};

/// `broadcast`, which each of them takes.
OptionList join_hints();

StepPtr join_step(Join join);
StepPtr load_join_step(const Json& json);

}  // namespace millrace
