#include "transforms/derive.h"

#include <algorithm>

#include "base/text.h"
#include "functions/expression_node.h"
#include "functions/registry.h"
#include "transforms/patterns.h"
#include "transforms/registry.h"
#include "transforms/unroll.h"

namespace millrace {
namespace {

using script::Kind;
using script::Node;

Expression make_struct(const std::vector<std::pair<std::string, Expression>>& fields) {
  std::vector<Expression> values;
  arrow::FieldVector types;
  for (const auto& [name, value] : fields) {
    values.push_back(value);
    types.push_back(arrow::field(name, value.type()));
  }
  return make_call(*overloads_of("{struct}").front(), std::move(values), arrow::struct_(types));
}

/// `value` with some fields of the struct at `path` replaced or added.
Expression with_fields(const Expression& value, std::span<const int> path,
                       const std::vector<ColumnPattern::Result>& changes) {
  std::vector<std::pair<std::string, Expression>> fields;
  for (int position = 0; const auto& field : value.type()->fields())
    fields.emplace_back(field->name(), value.field(position++));
  if (!path.empty()) {
    fields[path.front()].second = with_fields(fields[path.front()].second, path.subspan(1), changes);
    return make_struct(fields);
  }
  for (const ColumnPattern::Result& change : changes) {
    const auto same = std::ranges::find(fields, change.name, &std::pair<std::string, Expression>::first);
    same == fields.end() ? void(fields.emplace_back(change.name, change.value)) : void(same->second = change.value);
  }
  return make_struct(fields);
}

void add_pattern(const Node& node, const Scope& scope, std::vector<Derived>& derived) {
  const ColumnPattern pattern(node, scope);
  const std::vector<ColumnPattern::Result> results = pattern.apply();
  if (pattern.level() == nullptr) {
    for (const ColumnPattern::Result& result : results) {
      Derived& column = derived.emplace_back(
          Derived{{.name = result.name, .drifted = result.matched.column.drifted}, {result.value}});
      const auto path = result.matched.value.as_path();
      if (path && path->size() == 1 && result.name == result.matched.column.name) column.position = path->front();
    }
    return;
  }
  const Expression level = bind_expression(*pattern.level(), scope);
  if (level.type()->id() != arrow::Type::STRUCT || node.text == "every") {
    throw Error("bad-pattern", "in derive, a level takes `each` and a structure outside any array")
        .at(pattern.level()->span);
  }
  const ColumnPath path = level.as_path().value_or(ColumnPath{0});
  const Column& column = scope.columns[path.front()];
  Expression whole = Expression::column(path.front(), column.type);
  for (const Derived& earlier : derived) {
    if (earlier.position == path.front() && earlier.value.value && !earlier.column.origin.empty())
      whole = *earlier.value.value;
  }
  derived.push_back({column, {with_fields(whole, std::span(path).subspan(1), results)}, path.front()});
}

/// Gives `stream` a row per item of each `unfold(array)` in `node`, and makes the call name the item's column.
void unfold_arrays(Node& node, Binding& binding, Stream& stream, const std::map<std::string, Node>& locals) {
  for (Node& child : node.children) unfold_arrays(child, binding, stream, locals);
  if (node.kind != Kind::call || !equal_ignoring_case(node.text, "unfold")) return;
  if (node.children.size() != 1) throw Error("bad-argument", "`unfold` takes one array").at(node.span);
  // The same array twice is one set of rows, not their product.
  const std::string name = fmt::format("unfold({})", node.children[0].span.text());
  if (std::ranges::count(stream.columns, name, &Column::name) == 0) {
    Scope scope = binding.scope(stream);
    scope.locals = locals;
    const Expression array = bind_expression(node.children[0], scope);
    if (array.type()->id() != arrow::Type::LIST)
      throw Error("wrong-type", "`unfold` takes an array").at(node.children[0].span);
    const std::size_t position = stream.columns.size();
    stream = with_columns(binding, stream, {{{.name = name}, {array}}});
    std::vector<TypePtr> types = stream.types();
    stream.node = add_unroll(binding.flow.graph, binding.name(), stream.node, types, {static_cast<int>(position)}, 0);
    stream.columns[position].type = types[position];
  }
  node = {.kind = Kind::column, .text = name, .span = node.span};
}

void bind(Binding& binding) {
  const Stream& input = binding.inputs[0];
  Scope scope = binding.scope(input);
  for (const Node* node : binding.arguments.others()) {
    if (node->kind == Kind::definition) scope.locals[node->text] = node->children[0];
  }
  Stream unfolded = input;
  std::vector<Derived> derived;
  for (const Node* node : binding.arguments.others()) {
    if (node->kind == Kind::assignment) {
      Node value = node->children[1];
      unfold_arrays(value, binding, unfolded, scope.locals);
      Scope with_items = binding.scope(unfolded);
      with_items.locals = scope.locals;
      derived.push_back({{.name = assigned_name(*node, scope)}, {bind_expression(value, with_items)}});
    } else if (ColumnPattern::is_pattern(*node)) {
      add_pattern(*node, scope, derived);
    } else if (node->kind != Kind::definition) {
      throw Error("bad-argument", "`name = value`, `local := value` or a pattern was expected").at(node->span);
    }
  }
  binding.output(with_columns(binding, unfolded, derived, unfolded.columns.size() - input.columns.size()));
}

}  // namespace

std::optional<std::size_t> find_column(const Columns& columns, const std::string& name, bool hidden) {
  auto found = std::ranges::find_if(
      columns, [&](const Column& column) { return column.hidden == hidden && column.name == name; });
  if (found == columns.end()) {
    found = std::ranges::find_if(columns, [&](const Column& column) {
      return column.hidden == hidden && equal_ignoring_case(column.name, name);
    });
  }
  return found == columns.end() ? std::nullopt : std::optional<std::size_t>(found - columns.begin());
}

Error unknown_column(const Stream& stream, const std::string& name) {
  std::vector<std::string> names;
  for (const Column& column : stream.columns) {
    if (!column.hidden) names.push_back(column.name);
  }
  return Error("unknown-column", "stream `{}` has no column `{}`", stream.name, name).suggest(name, names);
}

Stream without_columns(Binding& binding, const Stream& input, std::size_t first, std::size_t count) {
  Columns columns;
  std::vector<Projected> outputs;
  for (std::size_t position = 0; position < input.columns.size(); ++position) {
    if (position >= first && position < first + count) continue;
    columns.push_back(input.columns[position]);
    outputs.push_back({input.column(position)});
  }
  Stream result = binding.then(input, project_step(input.types(), std::move(outputs)));
  result.columns = std::move(columns);
  return result;
}

Stream with_columns(Binding& binding, const Stream& input, const std::vector<Derived>& derived, std::size_t scratch) {
  Columns columns = input.columns;
  columns.resize(columns.size() - scratch);
  std::vector<Projected> outputs;
  for (std::size_t position = 0; position < columns.size(); ++position) outputs.push_back({input.column(position)});
  for (const auto& [column, value, known_position] : derived) {
    const auto found = known_position ? known_position : find_column(columns, column.name, column.hidden);
    const std::size_t position = found.value_or(columns.size());
    if (!found) {
      columns.emplace_back();
      outputs.emplace_back();
    }
    std::vector<std::string> streams = std::move(columns[position].streams);
    columns[position] = column;
    columns[position].type = value.converted_to ? value.converted_to : value.value.value().type();
    columns[position].streams = std::move(streams);
    columns[position].origin = binding.name();
    outputs[position] = value;
  }
  Stream result = binding.then(input, project_step(input.types(), std::move(outputs)));
  result.columns = std::move(columns);
  return result;
}

Transformation derive_transformation() {
  return {.name = "derive",
          .doc =
              "Adds columns, or replaces those of the same name where they stand. Every expression sees the input "
              "row. `local := value` defines `:local`, which is not output. A pattern with a level changes the "
              "fields of that structure. `unfold(array)` gives a row per item, or one row of null if there is none.",
          .example = "orders derive(total = qty * price, each(match(type == 'string'), $$ = trim($$))) ~> priced",
          .bind = bind};
}

}  // namespace millrace
