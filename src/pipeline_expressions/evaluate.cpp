#include "pipeline_expressions/evaluate.h"

#include <algorithm>

#include "base/text.h"
#include "pipeline_expressions/function.h"
#include "pipeline_expressions/syntax.h"
#include "pipeline_expressions/value.h"

namespace millrace::pipeline_expressions {
namespace {

class JsonContext : public Context {
 public:
  explicit JsonContext(const Json& scopes) : scopes_(scopes) {}

  const Json* find(std::string_view accessor, std::string_view name) const override {
    const Json* scope = find_property(scopes_, accessor == "activity" ? "activities" : accessor);
    return scope != nullptr && (accessor == "activity" || accessor == "variables") ? find_property(*scope, name)
                                                                                   : scope;
  }

 private:
  const Json& scopes_;
};

/// JSON text cannot give the binary type, so no real value is mistaken for a missing one.
void refuse_missing(const Json& value) {
  if (value.is_binary()) {
    const std::string reason(value.get_binary().begin(), value.get_binary().end());
    const std::size_t end_of_message = reason.find('\0');
    throw Error("missing-parameter", "{}", reason.substr(0, end_of_message))
        .hint("{}", reason.substr(end_of_message + 1));
  }
  // Only parameters are ever missing, and no array holds those.
  if (value.is_object()) std::ranges::for_each(value, refuse_missing);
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

const Json& evaluate_unchecked(const Node& node, const Context& context, Json& storage);

const Json& select(const Node& selection, const Context& context, Json& storage) {
  const Json& from = evaluate_unchecked(selection.children[0], context, storage);
  if (from.is_binary()) refuse_missing(from);
  Json key_storage;
  const Json& key = evaluate_node(selection.children[1], context, key_storage);
  if (from.is_array() && key.is_number_integer() && key.get<std::size_t>() < from.size()) {
    return from[key.get<std::size_t>()];
  }
  if (const Json* property = key.is_string() ? find_property(from, to_text(key)) : nullptr) return *property;
  if (selection.optional && (from.is_null() || from.is_structured())) return storage = nullptr;
  throw nothing_to_select(selection, from, key).at(selection.children[1].span);
}

/// The result may hold missing values, which is no fault while a selection passes over them.
const Json& evaluate_unchecked(const Node& node, const Context& context, Json& storage) {
  if (node.kind == Node::Kind::literal) return node.value;
  if (node.kind == Node::Kind::selection) return select(node, context, storage);
  if (node.kind == Node::Kind::call) {
    Arguments arguments(node, context);
    if (node.function->lend != nullptr) return node.function->lend(arguments);
    return storage = node.function->body(arguments);
  }
  std::string text;
  for (const Node& part : node.children) {
    text += to_text(evaluate_node(part, context, storage));
    check_text_size(text.size());
  }
  return storage = std::move(text);
}

bool is_wrapped_expression(const Json& json) {
  const Json* type = find_property(json, "type");
  return type != nullptr && json.contains("value") && equal_ignoring_case(to_text(*type), "Expression");
}

}  // namespace

const Json& evaluate_node(const Node& node, const Context& context, Json& storage) {
  try {
    const Json& value = evaluate_unchecked(node, context, storage);
    refuse_missing(value);
    return value;
  } catch (Error& error) {
    if (!error.has_place()) error.at(node.span);
    throw;
  }
}

Json evaluate_string(std::string_view text, const Context& context) {
  if (text.find('@') == std::string_view::npos || text == "@") return text;
  Json storage;
  return evaluate_node(parse(text), context, storage);
}

Json evaluate(const Json& tree, const Context& context) {
  if (tree.is_string()) return evaluate_string(tree.get_ref<const std::string&>(), context);
  if (is_wrapped_expression(tree)) return evaluate(tree.at("value"), context);
  Json result = tree;
  if (result.is_structured()) {
    for (Json& child : result) child = evaluate(child, context);
  }
  return result;
}

Json evaluate_string(std::string_view text, const Json& context) { return evaluate_string(text, JsonContext(context)); }
Json evaluate(const Json& tree, const Json& context) { return evaluate(tree, JsonContext(context)); }

Json missing_value(const std::string& message, const std::string& hint) {
  const std::string reason = message + '\0' + hint;
  return Json::binary(std::vector<std::uint8_t>(reason.begin(), reason.end()));
}

}  // namespace millrace::pipeline_expressions
