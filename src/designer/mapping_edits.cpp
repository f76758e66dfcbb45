#include "designer/mapping_edits.h"

#include <algorithm>
#include <ranges>

#include "factory/json_access.h"
#include "script/printer.h"
#include "transforms/patterns.h"
#include "types/type_names.h"

namespace millrace::designer {
namespace {

using script::Kind;
using script::string_literal;
using Output = MappingAnalysis::Output;

std::string written_name(const std::string& name) {
  if (name.empty()) throw Error("bad-name", "a column needs a name");
  return name.find('}') == std::string::npos ? script_name(name) : string_literal(name);
}

class MappingEditor {
 public:
  MappingEditor(const MappingInput& input, ClauseEntries& clause)
      : input_(input), tree_(input.tree()), clause_(clause) {}

  void map_all_leaves() {
    clause_.clear();
    const auto is_declared = [](const InputField& field) { return !field.reference.empty(); };
    if (std::ranges::any_of(tree_.fields(), is_declared)) {
      ColumnNamer namer(tree_);
      for (const std::size_t leaf : tree_.leaves()) clause_.append(entry_for(leaf, namer.by_path(leaf)));
    } else if (!tree_.fields().empty()) {
      // With no projection, only a rule takes the fields that the sample lacks.
      MappingRule rule{.is_deep = true};
      rule.name = input_.path_naming(rule);
      clause_.append(rule.text());
    }
  }

  void list_columns() {
    clause_.clear();
    ColumnNamer namer(tree_);
    for (std::size_t field = 0; field < tree_.fields().size(); field = tree_.at(field).end)
      clause_.append(entry_for(field, namer.by_name(field)));
  }

  void add(std::size_t field, bool is_whole) {
    ColumnNamer namer(tree_);
    std::set<std::optional<std::size_t>> mapped;
    for (const Output& output : MappingAnalysis(input_, clause_).outputs) {
      if (!output.entry) continue;
      namer.reserve(output.name);
      mapped.insert(output.field);
    }
    for (const std::size_t leaf : is_whole ? std::vector{field} : tree_.leaves(field)) {
      if (is_whole || !mapped.contains(leaf))
        clause_.append(entry_for(leaf, leaf == field ? namer.by_name(leaf) : namer.by_path(leaf)));
    }
  }

  /// A rule that maps other fields too is narrowed, so that it goes on taking new ones.
  void drop(std::size_t field) {
    tree_.at(field);
    std::map<std::size_t, std::vector<std::size_t>> inside;
    std::set<std::size_t> with_others;
    for (const Output& output : MappingAnalysis(input_, clause_).outputs) {
      if (!output.entry) continue;
      const bool is_inside = output.field && tree_.holds(field, *output.field);
      is_inside ? inside[*output.entry].push_back(*output.field) : void(with_others.insert(*output.entry));
    }
    for (const auto& [entry, fields] : std::views::reverse(inside))
      with_others.contains(entry) ? exclude(entry, fields) : clause_.remove(entry);
  }

  void add_rule(std::optional<std::size_t> level) {
    const MappingRule rule{.level = level ? tree_.at(*level).reference : "", .name = "$$"};
    clause_.append(rule.text());
  }

  void change_rule(std::size_t entry, const Json& changes) {
    MappingRule rule = rule_at(entry);
    rule.update(changes);
    clause_.replace(entry, rule.text());
  }

  void rename(std::size_t entry, const std::string& name) {
    const script::Node& node = clause_.at(entry).node;
    const std::string source((node.kind == Kind::assignment ? node.children[1] : node).span.text());
    clause_.replace(entry, assignment(name, source));
  }

  /// Names what clashes by its path. What still clashes then is spelt out column by column, and numbered.
  void fix_clashes() {
    if (clause_.size() == 0) return list_columns();
    for (const std::size_t entry : clashing_entries(MappingAnalysis(input_, clause_))) {
      std::optional<MappingRule> rule = MappingRule::of(clause_.at(entry).node);
      if (!rule || !(rule->name.empty() || rule->name == "$$" || rule->name == "$0")) continue;
      const std::string naming = input_.path_naming(*rule);
      if (rule->is_deep || naming != "$0") change_rule(entry, {{"name", naming}});
    }
    const MappingAnalysis analysis(input_, clause_);
    const std::map<std::size_t, std::string> names = free_names(analysis);
    std::map<std::size_t, std::vector<std::size_t>> renamed;
    for (const auto& [place, name] : names) renamed[analysis.outputs[place].entry.value()];
    for (std::size_t place = 0; place < analysis.outputs.size(); ++place) {
      if (const auto own = renamed.find(analysis.outputs[place].entry.value()); own != renamed.end())
        own->second.push_back(place);
    }
    for (const auto& [entry, places] : std::views::reverse(renamed)) {
      if (!ColumnPattern::is_pattern(clause_.at(entry).node)) {
        rename(entry, names.at(places[0]));
        continue;
      }
      clause_.remove(entry);
      for (const std::size_t place : std::views::reverse(places)) {
        const Output& output = analysis.outputs[place];
        if (!output.field) throw Error("name-clash", "a rule computes `{}`", output.name).hint("name it by hand");
        clause_.insert(entry, entry_for(*output.field, names.contains(place) ? names.at(place) : output.name));
      }
    }
  }

 private:
  static std::string assignment(const std::string& name, const std::string& source) {
    const std::string left = written_name(name);
    return left == source ? source : left + " = " + source;
  }

  /// A field that the projection lacks has no name in a script, so a rule picks it by its path.
  std::string entry_for(std::size_t place, const std::string& name) const {
    const InputField& field = tree_.at(place);
    if (!field.reference.empty()) return assignment(name, field.reference);
    const bool is_struct = field.type->id() == arrow::Type::STRUCT;
    bool is_in_list = false;
    for (auto outer = field.parent; outer; outer = tree_.at(*outer).parent)
      is_in_list = is_in_list || (tree_.at(*outer).is_list() && !tree_.at(*outer).is_unrolled);
    if (field.parent && (is_struct || is_in_list)) {
      throw Error("not-declared", "`{}` is not in the projection, so a mapping cannot name it", field.dotted())
          .hint("import the schema in the source's projection");
    }
    const MappingRule rule{.is_deep = field.parent.has_value(),
                           .condition = (field.parent ? "$0 == " : "name == ") + string_literal(field.dotted()),
                           .name = name == field.names.back() ? "$$" : string_literal(name)};
    return rule.text();
  }

  MappingRule rule_at(std::size_t entry) const {
    std::optional<MappingRule> rule = MappingRule::of(clause_.at(entry).node);
    if (!rule) throw Error("bad-pattern", "this rule can be changed only as script").hint("edit its text");
    return *std::move(rule);
  }

  void exclude(std::size_t entry, const std::vector<std::size_t>& fields) {
    MappingRule rule = rule_at(entry);
    std::string condition = rule.condition == "true()" ? "" : rule.condition;
    if (condition.find('|') != std::string::npos) condition = "(" + condition + ")";
    const auto level = std::ranges::find(tree_.fields(), rule.level, &InputField::reference);
    const bool has_level = !rule.level.empty() && level != tree_.fields().end();
    for (const std::size_t place : fields) {
      const InputField& field = tree_.at(place);
      // Where the level is not spelt as the tree spells it, the path below it is not known.
      const bool by_path = rule.is_deep && (has_level || rule.level.empty());
      const std::string known =
          by_path ? field.dotted().substr(has_level ? level->dotted().size() + 1 : 0) : field.names.back();
      condition +=
          fmt::format("{}{} != {}", condition.empty() ? "" : " && ", by_path ? "$0" : "name", string_literal(known));
    }
    change_rule(entry, {{"condition", condition}});
  }

  static std::set<std::size_t> clashing_entries(const MappingAnalysis& analysis) {
    std::set<std::size_t> entries;
    for (const std::size_t place : std::views::join(analysis.clashes))
      entries.insert(analysis.outputs[place].entry.value());
    return entries;
  }

  /// By output, for those that must change theirs.
  std::map<std::size_t, std::string> free_names(const MappingAnalysis& analysis) const {
    ColumnNamer namer(tree_);
    for (const Output& output : analysis.outputs) namer.reserve(output.name);
    std::map<std::size_t, std::string> names;
    for (const std::vector<std::size_t>& clash : analysis.clashes) {
      // One whose path is no longer than the name keeps it, a rule's for choice, so that the rule can stay.
      const auto rank = [&](std::size_t place) {
        const Output& output = analysis.outputs[place];
        if (ColumnPattern::is_pattern(clause_.at(output.entry.value()).node)) return 2;
        return output.field && tree_.inner_path(*output.field).find('.') != std::string::npos ? 0 : 1;
      };
      const std::size_t keeper = *std::ranges::max_element(clash, {}, rank);
      for (const std::size_t place : clash) {
        const Output& output = analysis.outputs[place];
        if (place == keeper && rank(place) > 0) continue;
        names[place] = output.field ? namer.by_path(*output.field) : namer.numbered(output.name);
      }
    }
    return names;
  }

  const MappingInput& input_;
  const InputTree& tree_;
  ClauseEntries& clause_;
};

}  // namespace

void edit_mapping(const MappingInput& input, ClauseEntries& clause, const Json& edit) {
  MappingEditor editor(input, clause);
  const std::string action = text_property(edit, "action");
  const auto place = [&](std::string_view name) { return static_cast<std::size_t>(integer_property(edit, name, -1)); };
  if (action == "allLeaves") return editor.map_all_leaves();
  if (action == "listColumns") return editor.list_columns();
  if (action == "add") return editor.add(place("field"), flag_property(edit, "isWhole", false));
  if (action == "drop") return editor.drop(place("field"));
  if (action == "addRule")
    return editor.add_rule(edit.contains("field") ? std::optional(place("field")) : std::nullopt);
  if (action == "changeRule") return editor.change_rule(place("entry"), property(edit, "changes"));
  if (action == "rename") return editor.rename(place("entry"), text_property(edit, "name"));
  if (action == "replace") return clause.replace(place("entry"), text_property(edit, "text"));
  if (action == "remove") return clause.remove(place("entry"));
  if (action == "move") return clause.move(place("entry"), place("to"));
  if (action == "clear") return clause.clear();
  if (action == "fixClashes") return editor.fix_clashes();
  throw Error("bad-call", "a mapping has no action `{}`", action);
}

}  // namespace millrace::designer
