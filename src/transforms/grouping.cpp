#include "transforms/grouping.h"

#include "base/text.h"
#include "functions/expression_node.h"
#include "plan/described_step.h"
#include "transforms/patterns.h"
#include "transforms/sorted_input.h"
#include "transforms/union.h"
#include "types/type_names.h"

namespace millrace {
namespace {

using script::Kind;
using script::Node;

class GroupStep : public DescribedStep<Grouping> {
 public:
  GroupStep(Grouping grouping, bool is_ordered) : grouping_(std::move(grouping)), is_ordered_(is_ordered) {}

  const Grouping& terms() const override { return grouping_; }
  std::unique_ptr<Gathering> start(const Resources& resources) const override {
    return (is_ordered_ ? start_ordered_groups : start_hashed_groups)(grouping_, resources);
  }
  bool streams() const override { return is_ordered_; }

  Usage usage(std::size_t /*port*/, const Usage& wanted) const override {
    Usage usage;
    for (int column = 0; column < grouping_.keys + std::ssize(grouping_.reducers); ++column) {
      if (column < grouping_.keys || wanted.part(column) != nullptr) usage.parts[column] = Usage::everything();
    }
    return usage;
  }

  StepPtr narrowed(const Usage& wanted) const override {
    Grouping grouping = grouping_;
    grouping.types = wanted_types(grouping.types, wanted, grouping.keys);
    return std::make_shared<GroupStep>(std::move(grouping), is_ordered_);
  }

  SortKeys order_after(const SortKeys& order) const override {
    return keys_while(order, [&](int column) { return column < grouping_.keys; });
  }

  Json to_json() const override {
    return {{"step", "group"},
            {"keys", grouping_.keys},
            {"reducers", grouping_.reducers},
            {"types", types_to_json(grouping_.types)},
            {"takes_states", grouping_.takes_states},
            {"gives_states", grouping_.gives_states},
            {"is_ordered", is_ordered_}};
  }

 private:
  Grouping grouping_;
  bool is_ordered_;
};

Column scratch_column(std::string_view role, std::size_t number, TypePtr type) {
  return {.name = fmt::format("{} {}", role, number), .type = std::move(type), .hidden = true};
}

/// Reductions by their numbers among all those of the statement.
using Numbered = std::map<std::size_t, Reduction>;

/// The keys, then the results. Whether a reduction is distinct has been dealt with.
Stream grouped(Binding& binding, const Stream& input, const std::vector<int>& keys, const Numbered& reductions,
               bool is_promised_sorted = false) {
  Grouping grouping{.keys = static_cast<int>(keys.size())};
  std::vector<Projected> arguments;
  Columns columns;
  for (const int key : keys) {
    arguments.push_back({input.column(key)});
    columns.push_back(scratch_column("key", columns.size(), input.columns[key].type));
  }
  for (const auto& [number, reduction] : reductions) {
    const Expression value = reduction.value.value_or(boolean_constant(true));
    arguments.push_back({value});
    grouping.reducers.push_back(reduction.reducer);
    grouping.types.push_back(value.type());
    columns.push_back(scratch_column("result", number, result_type(reduction.reducer, value.type())));
  }
  const bool is_ordered =
      !keys.empty() && (is_promised_sorted || binding.flow.graph.has_neighbours_by(input.node, keys));
  const Stream narrow = binding.then(input, project_step(input.types(), std::move(arguments)));
  return {.node = binding.then(narrow, std::make_shared<GroupStep>(grouping, is_ordered)).node, .columns = columns};
}

/// Groups by the keys and the value first, so that the distinct values of one group may be any number.
Stream grouped_distinct(Binding& binding, Stream input, std::vector<int> keys, Numbered reductions) {
  const std::size_t count = keys.size();
  keys.push_back(keys_at_hand(binding, input, {reductions.begin()->second.value.value()})[0]);
  const Stream pairs = grouped(binding, input, keys, {});
  for (auto& [number, reduction] : reductions) reduction.value = pairs.column(count);
  return grouped(binding, pairs, Groups::one_each(std::ssize(keys) - 1).of_row, reductions);
}

Stream reduced(Binding& binding, const Stream& input, const std::vector<int>& keys,
               const std::vector<Reduction>& reductions, bool is_promised_sorted) {
  std::map<std::string, Numbered> by_distinct_value;
  for (std::size_t number = 0; const Reduction& reduction : reductions)
    by_distinct_value[reduction.distinct ? reduction.value.value().to_json().dump() : ""].emplace(number++, reduction);
  if (reductions.empty()) by_distinct_value[""] = {};
  std::vector<UnionInput> parts;
  for (const auto& [value, own] : by_distinct_value) {
    const Stream part = value.empty() ? grouped(binding, input, keys, own, is_promised_sorted)
                                      : grouped_distinct(binding, input, keys, own);
    if (by_distinct_value.size() == 1) return part;
    parts.push_back({part.node, part.columns});
  }
  // Each part has every group, and leaves the others' results null.
  const auto [node, columns] = add_union(binding.flow.graph, binding.name(), parts, UnionBy::name);
  const Stream all{.node = node, .columns = columns};
  Numbered results;
  for (std::size_t number = 0; number < reductions.size(); ++number) {
    const std::size_t position = find_column(columns, scratch_column("result", number, nullptr).name, true).value();
    results.emplace(number, Reduction{Reducer::first, all.column(position)});
  }
  return grouped(binding, all, Groups::one_each(std::ssize(keys)).of_row, results);
}

void add_pattern(const Node& node, const Scope& scope, std::vector<Derived>& bound) {
  std::ranges::transform(ColumnPattern(node, scope).apply(), std::back_inserter(bound), derived_by_pattern);
}

}  // namespace

std::vector<Derived> bind_keys(Binding& binding, std::string_view clause_name) {
  const Scope scope = binding.scope(binding.inputs[0]);
  const Node* clause = binding.arguments.clause(clause_name);
  std::vector<Derived> keys;
  for (const Node& entry : clause == nullptr ? std::span<const Node>() : clause->children) {
    if (ColumnPattern::is_pattern(entry)) {
      add_pattern(entry, scope, keys);
    } else if (entry.kind == Kind::assignment) {
      keys.push_back({{.name = assigned_name(entry, scope)}, {bind_expression(entry.children[1], scope)}});
    } else {
      const Expression value = bind_expression(entry, scope);
      const auto path = value.as_path();
      if (path && path->size() == 1) {
        keys.push_back({scope.columns[path->front()], {value}, path->front()});
      } else {
        keys.push_back({{.name = entry.kind == Kind::field ? entry.text : std::string(entry.span.text())}, {value}});
      }
    }
  }
  return keys;
}

std::vector<Derived> bind_results(Binding& binding, const std::vector<const Node*>& nodes, Reductions& reductions) {
  Scope scope = binding.scope(binding.inputs[0]);
  scope.reductions = &reductions;
  for (const Node* node : nodes) {
    if (node->kind == Kind::definition) scope.locals[node->text] = node->children[0];
  }
  std::vector<Derived> results;
  for (const Node* node : nodes) {
    if (node->kind == Kind::assignment) {
      results.push_back({{.name = assigned_name(*node, scope)}, {bind_expression(node->children[1], scope)}});
    } else if (ColumnPattern::is_pattern(*node)) {
      add_pattern(*node, scope, results);
    } else if (node->kind != Kind::definition) {
      throw Error("bad-argument", "`name = value` or a pattern was expected").at(node->span);
    }
  }
  return results;
}

Stream aggregated(Binding& binding, const Stream& input, const std::vector<Derived>& keys,
                  const std::vector<Derived>& results, const Reductions& reductions, bool is_promised_sorted) {
  Stream keyed = input;
  const std::vector<int> positions = keys_at_hand(binding, keyed, values_of(keys));
  if (is_promised_sorted) keyed = with_order_check(binding, keyed, positions);
  const Stream groups = reduced(binding, keyed, positions, reductions.all(), is_promised_sorted);

  std::vector<Derived> outputs;
  const auto add = [&](Column column, const Expression& value) {
    column.home = column.streams.size();
    if (column.origin.empty()) column.origin = binding.name();
    outputs.push_back({std::move(column), {value}});
  };
  for (const Derived& key : keys) add(key.column, groups.column(outputs.size()));
  for (const Derived& result : results) {
    add(result.column, result.value.value.value().moved([&](int position) {
      const auto past_input = static_cast<int>(position - std::ssize(input.columns));
      if (past_input >= 0) return static_cast<int>(keys.size()) + past_input;
      const auto key = std::ranges::find(positions, position);
      if (key != positions.end()) return static_cast<int>(key - positions.begin());
      const std::string& name = input.columns[position].name;
      throw Error("not-grouped", "`{}` reads `{}`, which is neither a key nor inside an aggregate function",
                  result.column.name, name)
          .hint("add it to `groupBy`, or write first({})", script_name(name));
    }));
  }
  Stream result = with_only(binding, groups, outputs);
  result.is_sorted = !binding.flow.graph.order_of(result.node).empty();
  return result;
}

StepPtr group_step(Grouping grouping, bool is_ordered) {
  return std::make_shared<GroupStep>(std::move(grouping), is_ordered);
}

StepPtr load_group_step(const Json& json) {
  const Grouping grouping{json.at("keys"), json.at("reducers"), types_from_json(json.at("types")),
                          json.at("takes_states"), json.at("gives_states")};
  return std::make_shared<GroupStep>(grouping, json.at("is_ordered"));
}

}  // namespace millrace
