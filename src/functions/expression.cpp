#include "functions/expression.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "base/diagnostic.h"
#include "base/limits.h"
#include "functions/evaluator.h"
#include "functions/registry.h"
#include "functions/signature.h"
#include "types/text_builder.h"

namespace millrace {
namespace {

using Kind = ExpressionNode::Kind;

Expression finish(ExpressionNode node) {
  for (const Expression& argument : node.arguments) {
    node.free_variables |= argument.node().free_variables;
    node.reads_columns |= argument.node().reads_columns;
    node.varies |= argument.node().varies;
    node.height = std::max(node.height, argument.node().height + 1);
  }
  // Conversions and expanded calls add levels to what was written.
  if (node.height > 3 * limits::expression_depth) {
    throw Error("too-deep", "with its locals and parameters, this expression is more than {} levels deep",
                limits::expression_depth);
  }
  if (node.function != nullptr && Signature::of(*node.function).has_lambda()) {
    node.free_variables &= ~variable_pair(node.position);
  }
  const bool folds = !node.arguments.empty() || node.kind == Kind::call;
  const bool is_closed = !node.reads_columns && !node.varies && node.free_variables == 0;
  Expression expression(std::make_shared<const ExpressionNode>(std::move(node)));
  if (!folds || !is_closed) return expression;
  return Expression::constant(Evaluator({expression}).evaluate({.rows = 1}).front());
}

TypePtr type_of_field(const arrow::DataType& type, int position) {
  if (type.id() == arrow::Type::LIST) return arrow::list(type_of_field(*type.field(0)->type(), position));
  return type.field(position)->type();
}

template <class Value>
Expression fixed_constant(Value value, const TypePtr& type) {
  return Expression::constant(map_slots({{}, 1, type}, [value] { return value; }));
}

void collect_paths(const Expression& expression, std::unordered_set<const ExpressionNode*>& seen,
                   std::set<ColumnPath>& paths) {
  if (!expression.node().reads_columns || !seen.insert(&expression.node()).second) return;
  if (std::optional<ColumnPath> path = expression.as_path()) {
    paths.insert(*std::move(path));
    return;
  }
  for (const Expression& argument : expression.node().arguments) collect_paths(argument, seen, paths);
}

}  // namespace

Expression Expression::column(int position, TypePtr type) {
  return finish({.kind = Kind::column, .type = std::move(type), .position = position, .reads_columns = true});
}

Expression Expression::constant(const ArrayPtr& value) {
  const TypePtr type = value->type();
  return finish({.kind = Kind::constant, .type = type, .value = Inputs(value, type)[0]});
}

Expression Expression::field(int position) const {
  return finish(
      {.kind = Kind::field, .type = type_of_field(*type(), position), .position = position, .arguments = {*this}});
}

const TypePtr& Expression::type() const { return node_->type; }

std::optional<ColumnPath> Expression::as_path() const {
  if (node_->kind == Kind::column) return ColumnPath{node_->position};
  if (node_->kind != Kind::field) return std::nullopt;
  std::optional<ColumnPath> path = node_->arguments.front().as_path();
  if (path) path->push_back(node_->position);
  return path;
}

std::vector<ColumnPath> Expression::paths_read() const {
  std::unordered_set<const ExpressionNode*> seen;
  std::set<ColumnPath> paths;
  collect_paths(*this, seen, paths);
  return {paths.begin(), paths.end()};
}

bool Expression::is_deterministic() const { return !node_->varies; }

Expression Expression::moved(const std::function<int(int)>& new_position) const {
  std::unordered_map<const ExpressionNode*, Expression> copies;
  const std::function<Expression(const Expression&)> move = [&](const Expression& part) {
    if (!part.node().reads_columns) return part;
    if (const auto found = copies.find(&part.node()); found != copies.end()) return found->second;
    const auto copy = std::make_shared<ExpressionNode>(part.node());
    if (copy->kind == Kind::column) copy->position = new_position(copy->position);
    for (Expression& argument : copy->arguments) argument = move(argument);
    copy->spread.clear();
    return copies.emplace(&part.node(), copy).first->second;
  };
  return move(*this);
}

Expression make_call(const Function& function, std::vector<Expression> arguments, TypePtr type, int first_variable) {
  const bool is_strict = !function.has(Function::sees_nulls) && function.lazy == nullptr;
  const auto is_null = [](const Expression& value) {
    return is_null_constant(value) || value.type()->id() == arrow::Type::NA;
  };
  if (type->id() == arrow::Type::NA || (is_strict && std::ranges::any_of(arguments, is_null)))
    return null_constant(type);
  ExpressionNode node{.kind = Kind::call,
                      .type = std::move(type),
                      .position = first_variable,
                      .function = &function,
                      .arguments = std::move(arguments),
                      .varies = function.has(Function::varies) || function.has(Function::counts_rows)};
  bool settings_are_known = true;
  for (std::size_t index = 0; function.prepare != nullptr && index < node.arguments.size(); ++index) {
    settings_are_known &= !Signature::of(function).parameter(index).is_setting || is_constant(node.arguments[index]);
  }
  if (function.loop != nullptr) node.kernel = function.loop;
  if (function.prepare != nullptr && settings_are_known) node.kernel = function.prepare(node);
  return finish(std::move(node));
}

Expression make_variable(int number, TypePtr type) {
  return finish({.kind = Kind::variable,
                 .type = std::move(type),
                 .position = number,
                 .free_variables = std::uint64_t{1} << number});
}

Expression make_struct(const std::vector<std::pair<std::string, Expression>>& fields) {
  std::vector<Expression> values;
  arrow::FieldVector types;
  for (const auto& [name, value] : fields) {
    values.push_back(value);
    types.push_back(arrow::field(name, value.type()));
  }
  return make_call(*overloads_of("{struct}").front(), std::move(values), arrow::struct_(types));
}

Expression boxed(const std::vector<Expression>& values) {
  std::vector<std::pair<std::string, Expression>> fields;
  fields.reserve(values.size());
  for (const Expression& value : values) fields.emplace_back(std::to_string(fields.size()), value);
  return make_struct(fields);
}

Expression as_array(const Expression& item) {
  return make_call(*overloads_of("array").front(), {item}, arrow::list(item.type()));
}

Expression array_constant(const ArrayPtr& items) {
  const auto offsets = arrow::Buffer::FromVector(std::vector{0, static_cast<std::int32_t>(items->length())});
  return Expression::constant(std::make_shared<arrow::ListArray>(arrow::list(items->type()), 1, offsets, items));
}

Expression null_constant(const TypePtr& type) { return Expression::constant(null_column(type, 1)); }

Expression text_constant(std::string_view text) {
  TextBuilder builder;
  builder.append(text);
  return Expression::constant(builder.finish());
}

Expression boolean_constant(bool value) { return fixed_constant(value, arrow::boolean()); }
Expression integer_constant(std::int32_t value) { return fixed_constant(value, arrow::int32()); }
Expression long_constant(std::int64_t value) { return fixed_constant(value, arrow::int64()); }

}  // namespace millrace
