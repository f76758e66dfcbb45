#include <algorithm>

#include "designer/expression_language.h"
#include "designer/input_tree.h"
#include "designer/step_input.h"
#include "factory/json_access.h"
#include "functions/evaluator.h"
#include "functions/reductions.h"
#include "functions/registry.h"
#include "functions/signature.h"
#include "script/parser.h"
#include "script/printer.h"
#include "transforms/patterns.h"
#include "types/type_names.h"

namespace millrace::designer {
namespace {

using script::Kind;
using script::Node;
using Part = PatternColumn::Part;

constexpr std::int64_t most_rows = 5;
constexpr std::size_t most_inputs = 3;
constexpr std::size_t most_fields = 5000;

bool has_pattern_symbol(const Node& node) {
  return node.kind == Kind::pattern_symbol || std::ranges::any_of(node.children, has_pattern_symbol);
}

/// `unfold` makes rows, which only `derive` can. An array's first item is the value on the first of them.
void take_first_items(Node& node) {
  std::ranges::for_each(node.children, take_first_items);
  if (node.kind != Kind::call || !equal_ignoring_case(node.text, "unfold") || node.children.size() != 1) return;
  node.kind = Kind::index;
  node.children.push_back({.kind = Kind::number, .text = "1", .span = node.span});
}

class FlowLanguage : public ExpressionLanguage {
 public:
  FlowLanguage(const Workspace& workspace, const Json& site, const Resources& resources)
      : site_(site),
        input_(workspace, site, resources),
        scope_(input_.scope(input_.columns())),
        tree_(input_.columns()) {}

  std::vector<Completion> completions(const TypingPlace& place) override {
    using enum TypingPlace::Wants;
    if (place.wants == member) return fields_of(std::string(place.owner));
    if (place.wants == operand) return operands();
    const bool names_a_column = place.wants == argument && (place.call == "byName" || place.call == "hasColumn");
    std::vector<Completion> found;
    for (const Column& known : input_.columns()) {
      if (known.hidden) continue;
      const std::string literal = script::string_literal(known.name);
      if (names_a_column)
        found.push_back({literal.substr(1, literal.size() - 2), "column", brief_type_name(*known.type)});
      if (place.wants == column && !known.drifted && known.is_in(place.owner))
        found.push_back({script_name(known.name), "column", brief_type_name(*known.type)});
    }
    return found;
  }

  bool allows(const FunctionHelp& function) const override {
    return function.needs_window ? is_window() : !function.needs_group || sees_groups();
  }

  ExpressionTrial try_out(const std::string& text) override {
    ExpressionTrial trial;
    try {
      Node node = script::parse_expression({"expression", text});
      if (input_.failure()) return {.note = "no-input"};
      if (input_.operation() == "derive") take_first_items(node);
      part().empty() && !has_pattern_symbol(node) ? try_on_rows(node, scope_, trial) : try_in_pattern(node, trial);
    } catch (const Error& error) {
      const std::string& code = error.diagnostic().code;
      if (code == "cancelled") throw;
      // A join tells twins apart by the side of the comparison that they stand on.
      if (code == "ambiguous-column" && input_.count() > 1 && text.find('@') != std::string::npos) return trial;
      trial.problems.push_back(code == "missing-parameter" ? error.as_warning() : error.diagnostic());
    }
    return trial;
  }

 private:
  bool is_window() const { return input_.operation() == "window"; }
  bool sees_groups() const { return is_window() || input_.operation() == "aggregate" || input_.operation() == "pivot"; }
  std::string part() const { return text_property(site_, "pattern"); }

  std::vector<Completion> operands() const {
    std::vector<Completion> found;
    if (part() == "condition") {
      for (const std::string word : {"name", "type", "stream", "origin", "position"})
        found.push_back({word, "property", word == "position" ? "integer" : "string"});
    }
    if (!part().empty()) found.insert(found.end(), {{"$$", "variable"}, {"$0", "variable"}, {"$#", "variable"}});
    for (const InputField& field : tree_.fields()) {
      if (part() == "condition" || part() == "name" || (field.parent && found.size() > most_fields)) continue;
      if (!field.reference.empty()) {
        found.push_back({field.reference, "column", brief_type_name(*field.type)});
      } else if (!field.parent) {
        found.push_back({fmt::format("byName({})", script::string_literal(field.names[0])), "column",
                         brief_type_name(*field.type)});
      }
    }
    for (const auto& [name, parameter] : scope_.flow.parameters)
      found.push_back({"$" + script_name(name), "parameter", parameter.type ? brief_type_name(*parameter.type) : ""});
    for (const auto& [name, value] : scope_.locals)
      found.push_back({":" + script_name(name), "variable", abbreviated(value.span.text())});
    for (const Node& function : scope_.flow.functions) {
      const std::string_view text = function.span.text();
      const std::size_t open = text.find('(');
      found.push_back({function.text, "function", std::string(text.substr(open, text.find('=') - open))});
    }
    return found;
  }

  std::vector<Completion> fields_of(const std::string& owner) const {
    std::vector<Completion> found;
    try {
      const TypePtr type = bind_expression(script::parse_expression({"expression", owner}), scope_).type();
      if (struct_within(type) == nullptr) return {};
      for (const auto& field : struct_within(type)->fields())
        found.push_back({script_name(field->name()), "column", brief_type_name(*field->type())});
    } catch (const Error&) {
      return {};
    }
    return found;
  }

  void try_on_rows(const Node& node, Scope scope, ExpressionTrial& trial) {
    Reductions reductions(input_.columns().size(), is_window());
    if (sees_groups()) scope.reductions = &reductions;
    const Expression value = bind_expression(node, scope);
    trial.type = type_name(*value.type());
    if (!reductions.all().empty()) {
      trial.note = "groups";
      return;
    }
    const std::vector<ColumnPath> paths = value.paths_read();
    const Batch rows = paths.empty() ? Batch{.rows = 1} : input_.first_rows(most_rows);
    if (rows.rows == 0) return;
    std::vector<Expression> shown;
    for (const ColumnPath& path : std::set(paths.begin(), paths.end())) {
      const auto place = tree_.find(path);
      if (!place || shown.size() == most_inputs || value.as_path()) continue;
      trial.inputs.push_back(tree_.at(*place).dotted());
      shown.push_back(Expression::column(path[0], input_.columns()[path[0]].type));
      for (const int position : std::span(path).subspan(1)) shown.back() = shown.back().field(position);
    }
    shown.push_back(value);
    for (const ArrayPtr& column : Evaluator(shown).evaluate(rows)) {
      for (std::size_t row = 0; Json& cell : brief_values(column)) trial.rows[row++].push_back(std::move(cell));
    }
  }

  std::vector<ColumnPattern::Result> pattern_candidates() const {
    const std::string level = text_property(site_, "level");
    const Node rule = script::parse_expression(
        {"level", fmt::format("{}({}{}match(true()))", flag_property(site_, "isDeep", false) ? "every" : "each", level,
                              level.empty() ? "" : ", ")});
    return ColumnPattern(rule, scope_).apply();
  }

  /// Which columns the pattern matches is not known here, so one column that the expression suits is enough.
  void try_in_pattern(const Node& node, ExpressionTrial& trial) {
    constexpr int most_captures = 9;
    const Part meant = part() == "condition" ? Part::condition : part() == "name" ? Part::name : Part::value;
    std::optional<Error> first_failure;
    for (ColumnPattern::Result& candidate : pattern_candidates()) {
      PatternColumn& column = candidate.matched;
      column.part = meant;
      // The groups of the pattern's regular expression are not known either.
      for (int group = 1; group <= most_captures && meant == Part::name; ++group)
        column.captures.push_back(fmt::format("${}", group));
      Scope scope = scope_;
      scope.pattern = &column;
      try {
        if (meant == Part::value) return try_on_rows(node, scope, trial);
        trial.rows.push_back(Json::array({column.path, value_for_column(node, scope)}));
        trial.inputs = {"$0"};
        if (std::ssize(trial.rows) == most_rows) return;
      } catch (const Error& error) {
        if (!first_failure) first_failure = error;
      }
    }
    if (first_failure && trial.rows.empty()) throw Error(*first_failure);
  }

  static Json value_for_column(const Node& node, const Scope& scope) {
    if (scope.pattern->part == Part::name) return assigned_name({.children = {node}}, scope);
    return brief_values(Evaluator({bind_condition(node, scope)}).evaluate({.rows = 1})[0])[0];
  }

  static Expression bind_condition(const Node& node, const Scope& scope) {
    // It fails, as a run would, on one that reads the rows.
    constant_value(node, scope);
    return bind_expression_as(node, scope, arrow::boolean());
  }

  const Json& site_;
  StepInput input_;
  Scope scope_;
  InputTree tree_;
};

}  // namespace

std::unique_ptr<ExpressionLanguage> flow_language_at(const Workspace& workspace, const Json& site,
                                                     const Resources& resources) {
  return std::make_unique<FlowLanguage>(workspace, site, resources);
}

std::vector<FunctionHelp> flow_function_help() {
  std::vector<FunctionHelp> help;
  for (const FunctionGroup& group : function_groups()) {
    for (const Function& function : group.functions) {
      if (function.name().starts_with('{')) continue;
      const Example& example = function.examples[0];
      help.push_back({std::string(function.name()), Signature::shown(function), std::string(function.doc),
                      example.expression.empty() ? "" : fmt::format("{} → {}", example.expression, example.value),
                      group.seen != FunctionGroup::Seen::row, group.seen == FunctionGroup::Seen::window});
    }
  }
  return help;
}

}  // namespace millrace::designer
