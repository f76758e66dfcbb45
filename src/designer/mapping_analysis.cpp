#include "designer/mapping_analysis.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "factory/json_access.h"
#include "script/parser.h"
#include "script/printer.h"
#include "transforms/mapping.h"
#include "transforms/patterns.h"
#include "transforms/unroll.h"

namespace millrace::designer {
namespace {

using script::Kind;
using script::Node;
using Output = MappingAnalysis::Output;

constexpr std::int64_t sampled_rows = 20;

/// Nothing for what is not a column or a field. The step's own problems say why.
std::optional<ColumnPath> path_named(const Node& node, const Scope& scope) {
  try {
    return bind_expression(node, scope).as_path();
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::vector<ColumnPath> unrolled_paths(const StepInput& step) {
  std::vector<ColumnPath> paths;
  for (const Node& clause : step.statement().operation.children) {
    if (!clause.is_call("unroll") && !clause.is_call("unrollMultiple")) continue;
    for (const Node& list : clause.children) {
      const auto path = path_named(list, step.scope(step.columns()));
      if (path && std::ranges::count(paths, *path) == 0) paths.push_back(*path);
      if (clause.is_call("unroll")) break;
    }
  }
  return paths;
}

Json describe_entry(const MappingInput& input, const Node& node) {
  if (const auto rule = MappingRule::of(node)) {
    Json entry = rule->to_json();
    entry.update({{"kind", "rule"}, {"namings", {{"own", "$$"}, {"below", "$0"}, {"path", input.path_naming(*rule)}}}});
    return entry;
  }
  if (node.kind == Kind::column || node.kind == Kind::field)
    return {{"kind", "column"}, {"name", node.text}, {"source", node.span.text()}};
  const auto is_plain = [](const Node& name) { return name.kind == Kind::column || name.kind == Kind::string; };
  if (node.kind == Kind::assignment && is_plain(node.children[0]))
    return {{"kind", "column"}, {"name", node.children[0].text}, {"source", node.children[1].span.text()}};
  return {{"kind", "script"}, {"text", node.span.text()}};
}

}  // namespace

MappingInput::MappingInput(StepInput& step)
    : step_(step), columns_(step.columns()), tree_(step.columns(), unrolled_paths(step)) {
  std::vector<TypePtr> types;
  for (const Column& column : columns_) types.push_back(column.type);
  Graph unused;
  for (const ColumnPath& path : unrolled_paths(step)) add_unroll(unused, "", unused.add(Source()), types, path, 0);
  for (std::size_t position = 0; position < types.size(); ++position) columns_[position].type = types[position];
}

std::string MappingInput::path_naming(const MappingRule& rule) const {
  if (rule.level.empty()) {
    const std::int64_t skipped = rule.is_deep ? count_characters(tree_.wrapping()) : 0;
    return skipped == 0 ? "$0" : fmt::format("substring($0, {})", skipped + 1);
  }
  const auto path = path_named(script::parse_expression({"level", rule.level}), step_.scope(columns_));
  const auto level = path ? tree_.find(*path) : std::nullopt;
  const std::string prefix = level ? tree_.inner_path(*level) : "";
  return prefix.empty() ? "$0" : script::string_literal(prefix + ".") + " + $0";
}

MappingAnalysis::MappingAnalysis(const MappingInput& input, const ClauseEntries& clause) {
  if (input.step().failure()) return;
  const InputTree& tree = input.tree();
  for (std::size_t field = 0; clause.size() == 0 && field < tree.fields().size(); field = tree.at(field).end)
    outputs.push_back({tree.at(field).names[0], input.columns()[tree.at(field).path[0]].type, field});
  const Scope scope = input.step().scope(input.columns());
  const bool skips_inputs = input.step().has_flag("skipDuplicateMapInputs");
  for (std::size_t entry = 0; entry < clause.size(); ++entry) {
    try {
      for (const MappedValue& mapped : mapped_by(clause.at(entry).node, scope, skips_inputs)) {
        const auto path = mapped.value.as_path();
        outputs.push_back({mapped.name, mapped.value.type(), path ? tree.find(*path) : std::nullopt, entry});
      }
    } catch (const Error& error) {
      failures[entry] = error.diagnostic();
    }
  }
  // A field that is mapped twice under one name loses nothing, where the step skips either kind of duplicate.
  const bool skips_repeats = skips_inputs || input.step().has_flag("skipDuplicateMapOutputs");
  std::map<std::string, std::vector<std::size_t>> by_name;
  for (std::size_t place = 0; place < outputs.size(); ++place) {
    std::vector<std::size_t>& alike = by_name[outputs[place].name];
    const auto is_repeat = [&](std::size_t other) {
      return outputs[place].field && outputs[other].field == outputs[place].field;
    };
    if (!skips_repeats || std::ranges::none_of(alike, is_repeat)) alike.push_back(place);
  }
  for (auto& [name, alike] : by_name) {
    if (alike.size() > 1) clashes.push_back(std::move(alike));
  }
  std::ranges::sort(clashes);
}

Json describe_mapping(const MappingInput& input, const ClauseEntries& clause) {
  const MappingAnalysis analysis(input, clause);
  const auto source_of = [&](const Output& output) {
    return output.field ? input.tree().at(*output.field).dotted() : std::string(clause.at(output.entry.value()).text());
  };
  Json clashes = Json::array();
  std::set<std::size_t> clashing;
  for (const std::vector<std::size_t>& clash : analysis.clashes) {
    Json sources = Json::array();
    for (const std::size_t place : clash) sources.push_back(source_of(analysis.outputs[place]));
    clashes.push_back({{"name", analysis.outputs[clash[0]].name}, {"sources", std::move(sources)}});
    clashing.insert(clash.begin(), clash.end());
  }
  Json entries = Json::array();
  for (const ClauseEntries::Entry& entry : clause.all()) {
    Json described = describe_entry(input, entry.node);
    described["matches"] = Json::array();
    if (const auto failure = analysis.failures.find(entries.size()); failure != analysis.failures.end())
      described["problem"] =
          Diagnostic{.code = failure->second.code, .message = failure->second.message, .hint = failure->second.hint}
              .to_json();
    entries.push_back(std::move(described));
  }
  std::set<std::size_t> mapped;
  for (std::size_t place = 0; place < analysis.outputs.size(); ++place) {
    const Output& output = analysis.outputs[place];
    if (!output.entry) continue;
    if (output.field) mapped.insert(*output.field);
    entries[*output.entry]["matches"].push_back({{"from", source_of(output)},
                                                 {"to", output.name},
                                                 {"type", brief_type_name(*output.type)},
                                                 {"clashes", clashing.contains(place)}});
  }
  Json description{{"fields", input.tree().to_json(mapped, input.step().first_rows(sampled_rows))},
                   {"entries", std::move(entries)},
                   {"clashes", std::move(clashes)},
                   {"columns", analysis.outputs.size()}};
  if (input.step().failure()) description["failure"] = input.step().failure()->to_json();
  return description;
}

Json describe_unroll(StepInput& step, const std::string& clause) {
  const InputTree tree(step.columns());
  Json choices = Json::array();
  bool has_undeclared = false;
  for (const InputField& field : tree.fields()) {
    has_undeclared = has_undeclared || (field.is_list() && field.reference.empty());
    if (!field.is_list() || field.reference.empty()) continue;
    Json roots = Json::array();
    for (const InputField* outer = &field; outer != nullptr;
         outer = outer->parent ? &tree.at(*outer->parent) : nullptr) {
      if (outer->is_list()) roots.push_back(outer->reference);
    }
    choices.push_back({{"reference", field.reference}, {"path", field.dotted()}, {"roots", std::move(roots)}});
  }
  const ClauseEntries written("unroll", clause);
  std::vector<std::string> lists;
  for (const ClauseEntries::Entry& entry : written.all()) {
    const auto path = path_named(entry.node, step.scope(step.columns()));
    const auto field = path ? tree.find(*path) : std::nullopt;
    lists.emplace_back(field ? std::string_view(tree.at(*field).reference) : entry.text());
  }
  std::string root;
  if (written.name() == "unroll" && lists.size() > 1) {
    root = lists[1];
    lists.resize(1);
  }
  return {{"choices", choices}, {"lists", lists}, {"root", root}, {"hasUndeclared", has_undeclared}};
}

std::string unroll_clause(const Json& request) {
  std::vector<std::string> lists;
  for (const Json& list : array_property(request, "lists")) lists.push_back(list.get<std::string>());
  if (lists.size() > 1) return fmt::format("unrollMultiple({})", fmt::join(lists, ", "));
  if (const std::string root = text_property(request, "root"); !lists.empty() && !root.empty()) lists.push_back(root);
  return fmt::format("unroll({})", fmt::join(lists, ", "));
}

}  // namespace millrace::designer
