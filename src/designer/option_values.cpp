#include "designer/option_values.h"

#include <algorithm>

#include "factory/json_access.h"
#include "script/parser.h"

namespace millrace::designer {
namespace {

using script::Node;
using Control = StepField::Kind;
using Kind = script::Kind;

bool sets_option(const Node& argument, std::string_view name) {
  // Data Factory writes this one option as an assignment.
  if (argument.kind == Kind::assignment) return name == "headers" && argument.children[0].text == name;
  return argument.kind == Kind::option && argument.text == name;
}

bool is_whole_number(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool holds_strings(const Node& node) {
  return std::ranges::all_of(node.children, [](const Node& item) { return item.kind == Kind::string; });
}

Json number_in(const Node& node) {
  std::string_view text = node.span.text();
  if (text.ends_with('L')) text.remove_suffix(1);
  return is_whole_number(text) ? Json(text) : Json();
}

Json texts_in(const Node& node) {
  if (node.kind != Kind::array || !holds_strings(node)) return {};
  Json texts = Json::array();
  for (const Node& item : node.children) texts.push_back(item.text);
  return texts;
}

Json pairs_in(const Node& node) {
  const bool is_map = node.kind == Kind::map || (node.kind == Kind::array && node.children.empty());
  if (!is_map || !holds_strings(node)) return {};
  Json pairs = Json::object();
  for (std::size_t key = 0; key < node.children.size(); key += 2)
    pairs[node.children[key].text] = node.children[key + 1].text;
  return pairs;
}

Json literal_in(const Node& node, const StepField& field) {
  switch (field.kind) {
    case Control::flag:
      return node.kind == Kind::boolean ? Json((node.text == "true") != field.is_inverted) : Json();
    case Control::number:
    case Control::long_number:
      return number_in(node);
    case Control::texts:
      return texts_in(node);
    case Control::pairs:
      return pairs_in(node);
    case Control::expression:
      return {};
    default:
      // An empty box would look like the default.
      const bool hides_default = node.text.empty() && !holds_nothing(field.fallback);
      return node.kind == Kind::string && !hides_default ? Json(node.text) : Json();
  }
}

std::string spelt_text(const Json& value) {
  return string_literal(value.is_string() ? value.get<std::string>() : value.dump());
}

/// Empty if the option is to be left out.
std::string spelt_literal(const Json& literal, const StepField& field) {
  if (literal.is_boolean()) {
    const bool is_on = literal.get<bool>() != field.is_inverted;
    return field.is_ours && field.fallback == is_on ? "" : fmt::format("{}", is_on);
  }
  if (holds_nothing(literal) || (field.is_ours && literal == field.fallback)) return "";
  if (literal.is_string()) {
    if (field.kind != Control::number && field.kind != Control::long_number) return spelt_text(literal);
    const std::string text = literal.get<std::string>();
    if (!is_whole_number(text)) throw Error("bad-option", "`{}` is not a whole number", text);
    return field.kind == Control::long_number ? text + "L" : text;
  }
  std::vector<std::string> items;
  for (const auto& [key, item] : literal.items())
    items.push_back((literal.is_object() ? string_literal(key) + " -> " : "") + spelt_text(item));
  return fmt::format("[{}]", fmt::join(items, ", "));
}

/// Data Factory wants a computed value in brackets.
std::string spelt_expression(const std::string& typed) {
  if (typed.empty()) return "";
  const std::string expression = stored_expression(typed);
  const Kind kind = script::parse_expression({"option", expression}).kind;
  const bool is_plain =
      kind == Kind::string || kind == Kind::number || kind == Kind::boolean || kind == Kind::array || kind == Kind::map;
  return is_plain ? expression : "(" + expression + ")";
}

}  // namespace

bool holds_nothing(const Json& value) {
  return value.is_string() ? value.get_ref<const std::string&>().empty() : value.empty();
}

const Node* find_option(const Node& operation, std::string_view name) {
  const Node* found = nullptr;
  for (const Node& argument : operation.children) {
    if (sets_option(argument, name)) found = &argument;
  }
  return found;
}

std::string option_text(const Node& operation, std::string_view name) {
  const Node* option = find_option(operation, name);
  return option != nullptr && option->children.back().kind == Kind::string ? option->children.back().text : "";
}

Json read_option(const Node& operation, const StepField& field) {
  const Node* option = find_option(operation, field.key);
  if (option == nullptr) return {};
  const Node& value = option->children.back();
  if (Json literal = literal_in(value, field); !literal.is_null())
    return {{"literal", std::move(literal)}, {"spelt", value.span.text()}};
  return Json::object({{"expression", typed_text(value.kind == Kind::group ? value.children[0] : value)}});
}

void write_option(FlowDraft& draft, const std::string& step, const StepField& field, const Json& value) {
  const Node& operation = draft.step(step).operation;
  const Json before = read_option(operation, field);
  const auto is_same = [&](std::string_view key) { return property(value, key) == property(before, key); };
  if (is_same("literal") && is_same("expression")) return;
  const std::string text = value.contains("expression") ? spelt_expression(text_property(value, "expression"))
                                                        : spelt_literal(property(value, "literal"), field);
  Nodes old;
  for (const Node& argument : operation.children) {
    if (sets_option(argument, field.key)) old.push_back(&argument);
  }
  if (old.size() == 1 && !text.empty()) return draft.replace(old.front()->children.back().span, text);
  std::vector<std::string> texts;
  if (!text.empty()) texts.push_back(fmt::format("{}{} {}", field.key, field.key == "headers" ? " =" : ":", text));
  draft.replace(operation.span, with_arguments(operation, old, texts));
}

}  // namespace millrace::designer
