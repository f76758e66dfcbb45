#include "transforms/mapping.h"

#include <algorithm>

#include "base/text.h"
#include "transforms/derive.h"
#include "transforms/patterns.h"
#include "transforms/project.h"

namespace millrace {
namespace {

using script::Kind;
using script::Node;

/// The dotted path that a mapping reads, or its text if it computes something.
std::string describe(const MappedValue& mapped, const Stream& input) {
  const auto path = mapped.value.as_path();
  if (!path) return std::string(mapped.span.text());
  std::string text = input.columns[path->front()].name;
  TypePtr type = input.columns[path->front()].type;
  for (const int position : std::span(*path).subspan(1)) {
    const auto& field = struct_within(type)->field(position);
    text += "." + field->name();
    type = field->type();
  }
  return text;
}

Expression bind_mapped(const Node& value, const Scope& scope, bool takes_first) {
  if (value.kind == Kind::column && value.children.empty() && takes_first) {
    const auto first = std::ranges::find_if(scope.columns, [&](const Column& column) {
      return column.name == value.text && !column.drifted && !column.hidden;
    });
    if (first != scope.columns.end())
      return Expression::column(static_cast<int>(first - scope.columns.begin()), first->type);
  }
  return bind_expression(value, scope);
}

std::vector<MappedValue> expand(Binding& binding, const Stream& input) {
  std::vector<MappedValue> mappings;
  const Node* clause = binding.arguments.clause("mapColumn");
  if (clause == nullptr || clause->children.empty()) {
    for (std::size_t position = 0; position < input.columns.size(); ++position) {
      const Column& column = input.columns[position];
      if (!column.hidden) mappings.push_back({column.name, input.column(position), binding.arguments.span(), true});
    }
    return mappings;
  }
  const Scope scope = binding.scope(input);
  const bool takes_first = binding.arguments.flag("skipDuplicateMapInputs");
  for (const Node& entry : clause->children)
    std::ranges::move(mapped_by(entry, scope, takes_first), std::back_inserter(mappings));
  return mappings;
}

void skip_duplicate_inputs(std::vector<MappedValue>& mappings, const Stream& input) {
  std::set<ColumnPath> paths;
  std::set<std::string> names;
  std::erase_if(mappings, [&](const MappedValue& mapped) {
    const auto path = mapped.value.as_path();
    if (!path) return false;
    const bool repeats_name = path->size() == 1 && !names.insert(input.columns[path->front()].name).second;
    return !paths.insert(*path).second || (repeats_name && mapped.by_rule);
  });
}

void settle_duplicate_outputs(std::vector<MappedValue>& mappings, Binding& binding, const Stream& input) {
  const bool skips = binding.arguments.flag("skipDuplicateMapOutputs");
  std::map<std::string, std::string> sources;
  std::erase_if(mappings, [&](const MappedValue& mapped) {
    const std::string source = describe(mapped, input);
    // Names that differ in case are different columns in a file; a rule that carries both over must not lose one.
    const auto [first, is_new] =
        sources.try_emplace(mapped.by_rule || !skips ? mapped.name : ascii_lower(mapped.name), source);
    if (is_new) return false;
    Error clash("name-clash", "`{}` and `{}` both map to `{}`", first->second, source, mapped.name);
    clash.at(mapped.span);
    if (!skips) throw clash.hint("give them different names; in a deep rule, `$0` is the whole path");
    if (first->second != source) binding.warn(clash.note("the first is kept, as skipDuplicateMapOutputs asks"));
    return true;
  });
}

}  // namespace

std::vector<MappedValue> mapped_by(const Node& entry, const Scope& scope, bool takes_first) {
  if (entry.kind == Kind::assignment)
    return {{assigned_name(entry, scope), bind_mapped(entry.children[1], scope, takes_first), entry.span}};
  if (entry.kind == Kind::column || entry.kind == Kind::field)
    return {{entry.text, bind_mapped(entry, scope, takes_first), entry.span}};
  if (!ColumnPattern::is_pattern(entry))
    throw Error("bad-mapping", "a mapping is `column`, `name = column` or a rule").at(entry.span);
  std::vector<MappedValue> values;
  for (auto& result : ColumnPattern(entry, scope).apply())
    values.push_back({std::move(result.name), result.value, entry.span, true});
  return values;
}

OptionList mapping_options() {
  return {
      {"mapColumn", Option::Kind::clause, "Fixed mappings and rules, in output order. Without it, every column."},
      {"skipDuplicateMapInputs", Option::Kind::boolean,
       "A column that is mapped twice keeps its first mapping, and of two columns with one name the first is meant.",
       false},
      {"skipDuplicateMapOutputs", Option::Kind::boolean,
       "Of two outputs with one name, keep the first and warn; else fail.", false},
  };
}

Stream bind_mapping(Binding& binding, const Stream& input) {
  std::vector<MappedValue> mappings = expand(binding, input);
  if (binding.arguments.flag("skipDuplicateMapInputs")) skip_duplicate_inputs(mappings, input);
  settle_duplicate_outputs(mappings, binding, input);

  Columns columns;
  std::vector<Projected> outputs;
  bool passes_drift = false;
  for (const MappedValue& mapped : mappings) {
    const auto path = mapped.value.as_path();
    Column& column = columns.emplace_back(path ? input.columns[path->front()] : Column{.origin = binding.name()});
    if (column.name != mapped.name) column.streams.clear();
    column.home = column.streams.size();
    column.name = mapped.name;
    column.type = mapped.value.type();
    column.drifted = column.drifted && mapped.by_rule;
    outputs.push_back({mapped.value});
    passes_drift = passes_drift || mapped.by_rule || struct_within(column.type) != nullptr;
  }
  for (std::size_t position = 0; position < input.columns.size(); ++position) {
    if (!input.columns[position].hidden) continue;
    columns.push_back(input.columns[position]);
    outputs.push_back({input.column(position)});
  }
  Stream result = binding.then(input, project_step(input.types(), std::move(outputs)));
  result.columns = std::move(columns);
  if (!passes_drift) result.may_drift.clear();
  return result;
}

std::vector<std::size_t> written_columns(Binding& binding, const Stream& mapped,
                                         const std::set<std::size_t>& left_out) {
  const Arguments& arguments = binding.arguments;
  const script::Node* declared = arguments.clause("input");
  std::set<std::size_t> declared_positions;
  for (const script::Node& column : declared == nullptr ? std::span<const script::Node>() : declared->children) {
    if (const auto position = find_column(mapped.columns, column.text)) {
      declared_positions.insert(*position);
    } else if (arguments.flag("validateSchema") && arguments.clause("mapColumn") == nullptr) {
      throw Error("missing-column", "sink `{}` gets no column `{}`", binding.name(), column.text)
          .at(column.span)
          .note("validateSchema is true");
    }
  }
  const bool only_declared =
      declared != nullptr && !arguments.flag("allowSchemaDrift") && arguments.clause("mapColumn") == nullptr;
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < mapped.columns.size(); ++position) {
    if (mapped.columns[position].hidden || left_out.contains(position)) continue;
    if (only_declared && !declared_positions.contains(position)) {
      binding.warn(Error("column-left-out", "`{}` is not in the sink's schema, so it is not written",
                         mapped.columns[position].name)
                       .at(arguments.span())
                       .hint("set allowSchemaDrift: true"));
      continue;
    }
    positions.push_back(position);
  }
  return positions;
}

}  // namespace millrace
