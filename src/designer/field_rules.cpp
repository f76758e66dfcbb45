#include "designer/field_rules.h"

#include <algorithm>

namespace millrace::designer {
namespace {

using script::Kind;
using script::Node;
using script::Statement;

ScriptRow all_fields() { return {"all", {{"ACTION", "include"}}}; }

const Node* only_argument(const Node* call, std::string_view name) {
  return call != nullptr && call->is_call(name) && call->children.size() == 1 ? call->children.data() : nullptr;
}

/// The condition of a select that has one rule, keeps the names and feeds this step alone.
const Node* condition_of_rules(const FlowDraft& draft, const Statement& step) {
  const Statement* select = step.inputs.size() == 1 ? draft.find(step.inputs[0].text) : nullptr;
  if (select == nullptr || select->operation.text != "select" || select->operation.children.empty()) return nullptr;
  const auto reads_it = [&](const Statement& other) {
    return std::ranges::count(other.inputs, select->name.text, &Node::text) > 0;
  };
  if (std::ranges::count_if(draft.script().statements, reads_it) > 1) return nullptr;
  return only_argument(only_argument(only_argument(select->operation.children.data(), "mapColumn"), "each"), "match");
}

const Node& ungrouped(const Node& node) { return node.kind == Kind::group ? ungrouped(node.children[0]) : node; }
bool is_negation(const Node& node) { return node.kind == Kind::unary && node.text == "!"; }

void add_rule(const Node& condition, const char* action, const StepField& field, ScriptRows& rules) {
  rules.push_back(read_row(field.shapes, ungrouped(condition)));
  rules.back().cells["ACTION"] = action;
}

void add_rules(const Node& condition, const StepField& field, ScriptRows& rules) {
  const Node& node = ungrouped(condition);
  const bool includes = node.kind == Kind::binary && node.text == "||";
  if (includes || (node.kind == Kind::binary && node.text == "&&" && is_negation(node.children[1]))) {
    add_rules(node.children[0], field, rules);
    return add_rule(includes ? node.children[1] : node.children[1].children[0], includes ? "include" : "exclude", field,
                    rules);
  }
  is_negation(node) ? add_rule(node.children[0], "exclude", field, rules) : add_rule(node, "include", field, rules);
}

std::string condition_of(const ScriptRows& rules, const StepField& field) {
  std::string condition;
  bool ends_in_or = false;
  for (const ScriptRow& rule : rules) {
    const std::string term = write_row(field.shapes, rule);
    const bool excludes = rule.cells.contains("ACTION") && rule.cells.at("ACTION") == "exclude";
    if (excludes && ends_in_or) condition = fmt::format("({})", condition);
    ends_in_or = !excludes && !condition.empty();
    if (!condition.empty()) condition += excludes ? " && " : " || ";
    condition += excludes ? fmt::format("!({})", term) : term;
  }
  return condition;
}

}  // namespace

ScriptRows read_field_rules(const FlowDraft& draft, const Statement& step, const StepField& field) {
  const Node* condition = condition_of_rules(draft, step);
  if (condition == nullptr) return {all_fields()};
  ScriptRows rules;
  add_rules(*condition, field, rules);
  return rules;
}

void write_field_rules(FlowDraft& draft, const std::string& step, const StepField& field, const ScriptRows& rules) {
  const Statement& statement = draft.step(step);
  if (rules == read_field_rules(draft, statement, field)) return;
  if (statement.inputs.empty()) throw Error("bad-inputs", "`{}` has no input", step).hint("connect it first");
  const std::string input = statement.inputs[0].text;
  const Node* old = condition_of_rules(draft, statement);
  if (rules.empty() || rules == ScriptRows{all_fields()}) {
    if (old != nullptr) remove_step(draft, input);
  } else if (old != nullptr) {
    draft.replace(old->span, condition_of(rules, field));
  } else {
    const NewStep select{step + "Fields",
                         fmt::format("select(mapColumn(each(match({}))))", condition_of(rules, field))};
    set_inputs(draft, step, {add_step(draft, select, input)});
  }
}

}  // namespace millrace::designer
