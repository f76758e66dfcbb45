#include "designer/field_values.h"

#include <algorithm>

#include "designer/field_rules.h"
#include "designer/option_values.h"
#include "designer/step_shapes.h"
#include "factory/flow_definition.h"
#include "factory/json_access.h"
#include "script/parser.h"

namespace millrace::designer {
namespace {

using script::Node;
using script::Statement;
using Kind = StepField::Kind;
using Texts = std::vector<std::string>;

bool is_taken_by(const Node& argument, const StepField& field) {
  if (argument.kind != script::Kind::call) return false;
  return argument.text == field.clause || std::ranges::count(field.calls, argument.text) > 0 ||
         (field.kind == Kind::unroll && argument.text == "unrollMultiple");
}

Nodes arguments_where(const Node& call, const std::function<bool(const Node&)>& is_wanted) {
  Nodes nodes;
  for (const Node& argument : call.children) {
    if (is_wanted(argument)) nodes.push_back(&argument);
  }
  return nodes;
}

Nodes all_arguments(const Node& call) {
  return arguments_where(call, [](const Node& /*argument*/) { return true; });
}

/// The step's own arguments that belong to a field.
Nodes arguments_of(const Node& operation, const StepForm& form, const StepField& field) {
  if (!field.clause.empty() || !field.calls.empty())
    return arguments_where(operation, [&](const Node& argument) { return is_taken_by(argument, field); });
  return arguments_where(operation, [&](const Node& argument) {
    const auto takes_it = [&](const StepSection& section) {
      return std::ranges::any_of(section.fields, [&](const StepField& other) { return is_taken_by(argument, other); });
    };
    return argument.kind != script::Kind::option && !argument.is_call("partitionBy") &&
           std::ranges::none_of(form.sections, takes_it);
  });
}

void add_terms(const Node& condition, Nodes& terms) {
  if (condition.kind != script::Kind::binary || condition.text != "&&") return terms.push_back(&condition);
  for (const Node& side : condition.children) add_terms(side, terms);
}

Nodes row_nodes(const Nodes& arguments, const StepField& field) {
  if (!field.clause.empty()) return arguments.empty() ? Nodes() : all_arguments(*arguments.front());
  if (field.kind != Kind::conditions) return arguments;
  Nodes terms;
  for (const Node* condition : arguments) add_terms(*condition, terms);
  return terms;
}

ScriptRows read_rows(const Nodes& nodes, const shapes::Shapes& shapes) {
  ScriptRows rows;
  for (const Node* node : nodes) rows.push_back(read_row(shapes, *node));
  return rows;
}

/// A row that the script already has keeps its text, wherever it moves.
Texts texts_of_rows(const ScriptRows& rows, const Nodes& old, const shapes::Shapes& shapes) {
  ScriptRows before = read_rows(old, shapes);
  Texts texts;
  for (const ScriptRow& row : rows) {
    const auto same = std::ranges::find(before, row);
    texts.push_back(same == before.end() ? write_row(shapes, row) : text_with_comments(*old[same - before.begin()]));
    if (same != before.end()) same->shape.clear();
  }
  return texts;
}

/// Where the field's arguments go if it has none yet: after those of the fields above it in the form.
std::size_t place_for(const Node& operation, const StepForm& form, const StepField& field) {
  if (field.key == "partitionBy") return SIZE_MAX;
  std::size_t place = 0;
  for (const StepSection& section : form.sections) {
    for (const StepField& other : section.fields) {
      if (other.key == field.key) return place;
      const bool has_arguments = !other.clause.empty() || (!other.shapes.empty() && other.kind != Kind::field_rules);
      for (const Node* argument : has_arguments ? arguments_of(operation, form, other) : Nodes())
        place = std::max(place, static_cast<std::size_t>(argument - operation.children.data()) + 1);
    }
  }
  return place;
}

std::string joined_conditions(Texts terms) {
  for (std::string& term : terms) {
    const Node node = script::parse_expression({"condition", term});
    if (terms.size() > 1 && node.kind == script::Kind::binary && node.text == "||") term = fmt::format("({})", term);
  }
  return fmt::format("{}", fmt::join(terms, "\n     && "));
}

void write_rows(FlowDraft& draft, const std::string& step, const StepForm& form, const StepField& field,
                const ScriptRows& rows) {
  const Node& operation = draft.step(step).operation;
  const Nodes arguments = arguments_of(operation, form, field);
  const Nodes old = row_nodes(arguments, field);
  if (rows == read_rows(old, field.shapes)) return;
  Texts texts = texts_of_rows(rows, old, field.shapes);
  if (!texts.empty() && field.kind == Kind::conditions) {
    texts = {joined_conditions(texts)};
  } else if (!texts.empty() && !field.clause.empty()) {
    if (!arguments.empty()) return draft.replace(arguments[0]->span, with_arguments(*arguments[0], old, texts));
    texts = {fmt::format("{}({})", field.clause, fmt::join(texts, next_argument))};
  }
  draft.replace(operation.span, with_arguments(operation, arguments, texts, place_for(operation, form, field)));
}

void write_clause(FlowDraft& draft, const std::string& step, const StepForm& form, const StepField& field,
                  const std::string& text) {
  const Node& operation = draft.step(step).operation;
  const Nodes old = arguments_of(operation, form, field);
  if (!text.empty() && !is_taken_by(script::parse_expression({field.clause, text}), field))
    throw Error("bad-request", "`{}(...)` was expected", field.clause);
  Texts texts;
  for (const Node* clause : old) texts.push_back(text_with_comments(*clause));
  // Each of a flowlet's mappings goes with the input in its place.
  const std::string all_columns = "mapColumn(each(match(true())))";
  texts.resize(std::max(texts.size(), field.occurrence + 1), all_columns);
  texts[field.occurrence] = text.empty() && field.occurrence + 1 < texts.size() ? all_columns : text;
  std::erase(texts, "");
  draft.replace(operation.span, with_arguments(operation, old, texts, place_for(operation, form, field)));
}

Texts output_names(const Statement& statement) {
  Texts names;
  for (const Node& output : statement.outputs) names.push_back(output.text);
  return names;
}

std::size_t count_conditions(const Statement& split, const StepForm& form) {
  return arguments_of(split.operation, form, {.kind = Kind::branches}).size();
}

std::string last_output(const Statement& split, const StepForm& form) {
  return split.outputs.size() > count_conditions(split, form) ? split.outputs.back().text : "";
}

/// Takes the cell out of each row, and makes up the names that are blank.
Texts take_names(ScriptRows& rows, const std::string& cell, const std::string& stem) {
  Texts names;
  for (ScriptRow& row : rows) names.push_back(std::exchange(row.cells[cell], ""));
  for (std::string& name : names) {
    if (name.empty()) name = unused_name(stem, names);
  }
  return names;
}

void write_branches(FlowDraft& draft, const std::string& step, const StepForm& form, const StepField& field,
                    ScriptRows rows) {
  Texts names = take_names(rows, "OUTPUT", "branch");
  if (std::string rest = last_output(draft.step(step), form); !rest.empty()) names.push_back(std::move(rest));
  write_rows(draft, step, form, field, rows);
  set_outputs(draft, step, names);
}

Nodes single_partition(const Node& operation) {
  return arguments_where(operation, [](const Node& argument) {
    return argument.is_call("partitionBy") && argument.children.size() == 2 && argument.children[1].text == "1";
  });
}

StepField file_names() { return {.key = "partitionFileNames", .kind = Kind::texts}; }

std::string single_file(const Node& operation) {
  const Json names = read_option(operation, file_names());
  return property(names, "literal").size() == 1 ? names["literal"][0].get<std::string>() : "";
}

void write_single_file(FlowDraft& draft, const std::string& step, const std::string& name) {
  if (name == single_file(draft.step(step).operation)) return;
  write_option(draft, step, file_names(), name.empty() ? Json() : Json::object({{"literal", Json::array({name})}}));
  const Node& operation = draft.step(step).operation;
  if (name.empty()) return draft.replace(operation.span, with_arguments(operation, single_partition(operation), {}));
  const Nodes old = arguments_where(operation, [](const Node& argument) { return argument.is_call("partitionBy"); });
  draft.replace(operation.span, with_arguments(operation, old, Texts{"partitionBy('hash', 1)"}));
}

/// A source whose `format` is `table` ignores its query.
void follow_query(FlowDraft& draft, const std::string& step) {
  const Node& operation = draft.step(step).operation;
  const std::string format = option_text(operation, "format");
  if (format != "table" && format != "query") return;
  const char* wanted = find_option(operation, "query") == nullptr ? "table" : "query";
  write_option(draft, step, {.key = "format", .kind = Kind::text}, Json::object({{"literal", wanted}}));
}

void write_flowlet(FlowDraft& draft, const Factory& factory, const std::string& step, const std::string& flowlet) {
  const script::Script called = script::parse_script(load_flow(factory, flowlet).script);
  Texts outputs;
  for (const Statement& statement : called.statements) {
    if (statement.operation.text == "output") outputs.push_back(statement.name.text);
  }
  write_option(draft, step, {.key = "composition", .kind = Kind::text}, Json::object({{"literal", flowlet}}));
  set_outputs(draft, step, outputs);
  draft.list(step);
  draft.set_in_entry(step, "flowlet", {{"referenceName", flowlet}, {"type", "DataFlowReference"}});
}

const StepField& field_named(const StepForm& form, const std::string& key) {
  for (const StepSection& section : form.sections) {
    const auto found = std::ranges::find(section.fields, key, &StepField::key);
    if (found != section.fields.end()) return *found;
  }
  throw Error("bad-request", "the form of `{}` has no field `{}`", form.operation, key);
}

void rename_parameter(const Node& node, const std::string& old, const std::string& name, Splices& splices) {
  if (node.kind == script::Kind::parameter && node.text == old) splices.replace(node.span, "$" + name);
  for (const Node& child : node.children) rename_parameter(child, old, name, splices);
}

/// The `parameters{...}` block as if it were a call. Its span is empty if there is none.
Node parameter_block(const FlowDraft& draft) {
  const script::Script& script = draft.script();
  Node block{.children = script.parameters, .span = {std::make_shared<SourceText>("", draft.text())}};
  if (script.tokens.front().text.empty()) return block;
  block.span.begin = script.tokens.front().trivia.size();
  block.span.end = script.parameters.empty() ? 0 : script.parameters.back().span.end;
  for (const script::Token& token : script.tokens) {
    if (token.parts_before == script.parameters.size() && !token.text.empty())
      block.span.end += token.trivia.size() + token.text.size();
  }
  return block;
}

}  // namespace

Json read_field(const FlowDraft& draft, const Statement& step, const StepForm& form, const StepField& field) {
  if (field.kind <= Kind::expression) return read_option(step.operation, field);
  const Nodes arguments = arguments_of(step.operation, form, field);
  switch (field.kind) {
    case Kind::mapping:
    case Kind::projection:
    case Kind::unroll:
      return field.occurrence < arguments.size() ? arguments[field.occurrence]->span.text() : "";
    case Kind::rows:
    case Kind::conditions:
      return rows_to_json(read_rows(row_nodes(arguments, field), field.shapes));
    case Kind::branches: {
      ScriptRows rows = read_rows(arguments, field.shapes);
      for (std::size_t row = 0; row < std::min(rows.size(), step.outputs.size()); ++row)
        rows[row].cells["OUTPUT"] = step.outputs[row].text;
      return rows_to_json(rows);
    }
    case Kind::field_rules:
      return rows_to_json(read_field_rules(draft, step, field));
    case Kind::last_output:
      return last_output(step, form);
    case Kind::single_file:
      return single_file(step.operation);
    case Kind::flowlet: {
      const std::string listed = text_property(property(draft.entry(step.name.text), "flowlet"), "referenceName");
      return listed.empty() ? option_text(step.operation, "composition") : listed;
    }
    default:
      return {};  // The page finds it in the step's entry.
  }
}

void write_field(FlowDraft& draft, const Factory& factory, const std::string& step, const std::string& key,
                 const Json& value) {
  const StepForm form = form_of(draft.step(step));
  const StepField& field = field_named(form, key);
  if (field.kind <= Kind::expression) {
    write_option(draft, step, field, value);
    if (key == "query") follow_query(draft, step);
    return;
  }
  if (value == read_field(draft, draft.step(step), form, field)) return;
  const std::string text = value.is_string() ? value.get<std::string>() : "";
  switch (field.kind) {
    case Kind::mapping:
    case Kind::projection:
    case Kind::unroll:
      return write_clause(draft, step, form, field, text);
    case Kind::rows:
    case Kind::conditions:
      return write_rows(draft, step, form, field, rows_from_json(value));
    case Kind::branches:
      return write_branches(draft, step, form, field, rows_from_json(value));
    case Kind::field_rules:
      return write_field_rules(draft, step, field, rows_from_json(value));
    case Kind::last_output: {
      Texts names = output_names(draft.step(step));
      names.resize(std::min(names.size(), count_conditions(draft.step(step), form)));
      if (!text.empty()) names.push_back(text);
      return set_outputs(draft, step, names);
    }
    case Kind::single_file:
      return write_single_file(draft, step, text);
    case Kind::flowlet:
      return write_flowlet(draft, factory, step, text);
    default:
      throw Error("bad-request", "the field `{}` is not in the script", key);
  }
}

ScriptRows read_parameters(const script::Script& script) {
  const shapes::Shapes declared = shapes::parameters();
  ScriptRows rows;
  for (const Node& declaration : script.parameters) rows.push_back(read_row(declared, declaration));
  return rows;
}

std::map<std::string, std::string> write_parameters(FlowDraft& draft, ScriptRows rows) {
  const Texts names = take_names(rows, "NAME", "parameter");
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row].cells["NAME"] = names[row];
  if (rows == read_parameters(draft.script())) return {};
  check_distinct_words(names);
  Texts before;
  for (const Node& declaration : draft.script().parameters) before.push_back(declaration.text);

  const Node block = parameter_block(draft);
  const Nodes old = all_arguments(block);
  const Texts texts = texts_of_rows(rows, old, shapes::parameters());
  if (texts.empty()) {
    const bool ends_line = std::string_view(draft.text()).substr(block.span.end).starts_with('\n');
    draft.replace({.begin = block.span.begin, .end = block.span.end + (ends_line ? 1 : 0)}, "");
  } else if (old.empty()) {
    const bool needs_line = block.span.end == 0 && !draft.text().empty();
    draft.replace(block.span,
                  fmt::format("parameters{{\n     {}\n}}{}", fmt::join(texts, next_argument), needs_line ? "\n" : ""));
  } else {
    draft.replace(block.span, with_arguments(block, old, texts));
  }

  Splices splices;
  std::map<std::string, std::string> renamed;
  for (std::size_t index = 0; index < before.size(); ++index) {
    const auto name = new_name_of(before, names, index);
    if (!name) continue;
    renamed[before[index]] = *name;
    for (const Node& declaration : draft.script().parameters)
      rename_parameter(declaration, before[index], *name, splices);
    for (const Statement& statement : draft.script().statements)
      rename_parameter(statement.operation, before[index], *name, splices);
  }
  draft.apply(splices);
  return renamed;
}

}  // namespace millrace::designer
