#include "pipeline_expressions/evaluate.h"

#include <algorithm>

#include "base/text.h"
#include "pipeline_expressions/function.h"
#include "pipeline_expressions/syntax.h"
#include "pipeline_expressions/value.h"

namespace millrace::pipeline_expressions {
namespace {

/// JSON text cannot give the binary type, so no real value is mistaken for a missing one.
void refuse_missing(const Json& value) {
  if (value.is_binary()) {
    const std::string reason(value.get_binary().begin(), value.get_binary().end());
    const std::size_t end_of_message = reason.find('\0');
    throw Error("missing-parameter", "{}", reason.substr(0, end_of_message))
        .hint("{}", reason.substr(end_of_message + 1));
  }
  if (value.is_structured()) std::ranges::for_each(value, refuse_missing);
}

Error nothing_to_select(const Node& selection, const Json& from, const Json& key) {
  const std::string_view owner = selection.children[0].span.text();
  if (from.is_array() && key.is_number_integer()) {
    return {"no-such-item", "`{}` has {} items, so none at index {}", owner, from.size(), to_text(key)};
  }
  if (!from.is_object() || !key.is_string()) {
    return {"no-such-property", "cannot select {} from `{}`, which is {}", describe(key), owner, describe(from)};
  }
  std::vector<std::string> names;
  for (const auto& [name, value] : from.get_ref<const Json::object_t&>()) names.push_back(name);
  return Error("no-such-property", "`{}` has no property `{}`", owner, to_text(key)).suggest(to_text(key), names);
}

Json evaluate_unchecked(const Node& node, const Json& context);

Json select(const Node& selection, const Json& context) {
  const Json from = evaluate_unchecked(selection.children[0], context);
  if (from.is_binary()) refuse_missing(from);
  const Json key = evaluate_node(selection.children[1], context);
  if (from.is_array() && key.is_number_integer() && key.get<std::size_t>() < from.size()) {
    return from[key.get<std::size_t>()];
  }
  if (const Json* property = key.is_string() ? find_property(from, to_text(key)) : nullptr) return *property;
  if (selection.optional && (from.is_null() || from.is_structured())) return nullptr;
  throw nothing_to_select(selection, from, key).at(selection.children[1].span);
}

/// The result may hold missing values, which is no fault while a selection passes over them.
Json evaluate_unchecked(const Node& node, const Json& context) {
  if (node.kind == Node::Kind::literal) return node.value;
  if (node.kind == Node::Kind::selection) return select(node, context);
  if (node.kind == Node::Kind::call) {
    Arguments arguments(node, context);
    return node.function->body(arguments);
  }
  std::string text;
  for (const Node& part : node.children) {
    text += to_text(evaluate_node(part, context));
    check_text_size(text.size());
  }
  return text;
}

bool is_wrapped_expression(const Json& json) {
  const Json* type = find_property(json, "type");
  return type != nullptr && json.contains("value") && equal_ignoring_case(to_text(*type), "Expression");
}

}  // namespace

Json evaluate_node(const Node& node, const Json& context) {
  try {
    Json value = evaluate_unchecked(node, context);
    refuse_missing(value);
    return value;
  } catch (Error& error) {
    if (!error.has_place()) error.at(node.span);
    throw;
  }
}

Json evaluate_string(std::string_view text, const Json& context) {
  if (text.find('@') == std::string_view::npos || text == "@") return text;
  return evaluate_node(parse(text), context);
}

Json evaluate(const Json& tree, const Json& context) {
  if (tree.is_string()) return evaluate_string(tree.get_ref<const std::string&>(), context);
  if (is_wrapped_expression(tree)) return evaluate(tree.at("value"), context);
  Json result = tree;
  if (result.is_structured()) {
    for (Json& child : result) child = evaluate(child, context);
  }
  return result;
}

Json missing_value(const std::string& message, const std::string& hint) {
  const std::string reason = message + '\0' + hint;
  return Json::binary(std::vector<std::uint8_t>(reason.begin(), reason.end()));
}

}  // namespace millrace::pipeline_expressions
