#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/json.h"
#include "types/batch.h"

namespace millrace {

struct ExpressionNode;

/// A bound, typed, immutable expression. It knows columns by position only, and is cheap to copy.
class Expression {
 public:
  explicit Expression(std::shared_ptr<const ExpressionNode> node) : node_(std::move(node)) {}

  static Expression column(int position, TypePtr type);
  /// The one value of `value`, on every row.
  static Expression constant(const ArrayPtr& value);
  /// A field of a struct; of an array of structs, the array of that field.
  Expression field(int position) const;

  const TypePtr& type() const;
  /// The path, if this is nothing but a column or a field of one. Such an expression passes unread parts on as they
  /// are.
  std::optional<ColumnPath> as_path() const;
  /// The columns and fields whose whole value it reads.
  std::vector<ColumnPath> paths_read() const;
  /// False if it can differ between two evaluations of the same row, as `uuid()` does.
  bool is_deterministic() const;

  /// The same, for a stream that has its columns elsewhere.
  Expression moved(const std::function<int(int position)>& new_position) const;

  Json to_json() const;
  static Expression from_json(const Json& json);

  const ExpressionNode& node() const { return *node_; }

 private:
  std::shared_ptr<const ExpressionNode> node_;
};

}  // namespace millrace
