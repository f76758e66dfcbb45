#include "functions/frame.h"

#include <algorithm>

#include "functions/gather.h"
#include "functions/signature.h"
#include "types/json_text.h"

namespace millrace {
namespace {

using Kind = ExpressionNode::Kind;

ArrayPtr take_unless_constant(const ArrayPtr& column, Rows rows) {
  return column->length() == 1 ? column : take(column, rows);
}

ArrayPtr nested_field(const ArrayPtr& column, int position) {
  if (column->type_id() != arrow::Type::LIST) return field_of(*column, position);
  const ArrayPtr items = nested_field(items_of(*column), position);
  return with_items(*column, items, arrow::list(items->type()));
}

ArrayPtr run(const ExpressionNode& call, std::vector<ArrayPtr> arguments, std::int64_t rows) {
  const auto is_constant = [](const ArrayPtr& argument) { return argument->length() == 1; };
  if (!call.function->has(Function::varies) && std::ranges::all_of(arguments, is_constant)) rows = 1;
  return call.kernel({std::move(arguments), rows, call.type, !call.function->has(Function::unpadded)});
}

std::vector<std::vector<std::int32_t>> rows_by_settings(const std::vector<ArrayPtr>& settings, std::int64_t rows) {
  std::vector<std::vector<std::int32_t>> groups;
  std::unordered_map<std::string, std::size_t> group_of;
  for (std::int32_t row = 0; row < rows; ++row) {
    std::string key;
    for (const ArrayPtr& setting : settings) key.append(TextReader(*setting)[row]).push_back(',');
    const auto [entry, is_new] = group_of.try_emplace(std::move(key), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(row);
  }
  return groups;
}

/// For a pattern or another setting that comes from a column: compiles it once for each of its values.
ArrayPtr run_by_settings(const ExpressionNode& call, const std::vector<ArrayPtr>& arguments, std::int64_t rows) {
  const Signature& signature = Signature::of(*call.function);
  std::vector<ArrayPtr> settings;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (signature.parameter(index).is_setting) settings.push_back(column_to_json(arguments[index]));
  }
  Gather result(rows);
  for (const std::vector<std::int32_t>& group : rows_by_settings(settings, rows)) {
    std::vector<Expression> known;
    std::vector<ArrayPtr> values;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const bool is_setting = signature.parameter(index).is_setting;
      values.push_back(take_unless_constant(arguments[index], is_setting ? Rows(group).first(1) : group));
      known.push_back(is_setting ? Expression::constant(values.back()) : call.arguments[index]);
    }
    const Expression compiled = make_call(*call.function, std::move(known), call.type);
    result.add_chosen(
        is_constant(compiled) ? compiled.node().value : run(compiled.node(), std::move(values), std::ssize(group)),
        group);
  }
  return result.finish(call.type);
}

}  // namespace

ArrayPtr broadcast(const ArrayPtr& column, std::int64_t rows) {
  return column->length() == rows ? column : take(column, std::vector<std::int32_t>(rows));
}

void Frame::bind(const Term& call, ArrayPtr first, ArrayPtr second) {
  bound_variables_ = variable_pair(call.node->position);
  variables_ = {std::move(first), std::move(second)};
}

ArrayPtr Frame::row_numbers() const {
  if (parent_ != nullptr) return take(parent_->row_numbers(), parent_rows_);
  std::int64_t next = first_row_;
  return map_slots({{}, rows_, arrow::int64()}, [&] { return next++; });
}

ArrayPtr Frame::column(const Term& term) { return broadcast(value(term), rows_); }

ArrayPtr Frame::value(const Term& term) {
  if (term.node->kind == Kind::constant) return term.node->value;
  if (const auto found = values_.find(&term); found != values_.end()) return found->second;
  ArrayPtr result = inherits(term) ? take_unless_constant(parent_->value(term), parent_rows_) : compute(term);
  return values_[&term] = std::move(result);
}

/// Whether to pick rows from the parent's value: it has one, or this is a path into what the parent was given.
bool Frame::inherits(const Term& term) const {
  if (parent_ == nullptr || (term.node->free_variables & bound_variables_) != 0) return false;
  if (term.node->kind == Kind::column || term.node->kind == Kind::variable) return true;
  if (term.node->kind == Kind::field && inherits(*term.arguments.front())) return true;
  return parent_->has_value(term) || parent_->inherits(term);
}

ArrayPtr Frame::compute(const Term& term) {
  const ExpressionNode& node = *term.node;
  if (node.kind == Kind::column) return batch_->columns[node.position];
  if (node.kind == Kind::variable) return variables_.at(node.position % 2);
  if (node.kind == Kind::field) return nested_field(value(*term.arguments.front()), node.position);
  if (rows_ == 0) return null_column(node.type, 0);
  return node.function->lazy != nullptr ? node.function->lazy(*this, term) : call(term);
}

ArrayPtr Frame::call(const Term& term) {
  std::vector<ArrayPtr> arguments;
  for (const Term* argument : term.arguments) {
    ArrayPtr computed = value(*argument);
    arguments.push_back(computed->type_id() == arrow::Type::NA ? null_column(argument->node->type, 1)
                                                               : std::move(computed));
  }
  return term.node->kernel ? run(*term.node, std::move(arguments), rows_)
                           : run_by_settings(*term.node, arguments, rows_);
}

}  // namespace millrace
