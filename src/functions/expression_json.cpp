#include <algorithm>
#include <unordered_map>

#include "base/diagnostic.h"
#include "functions/registry.h"
#include "functions/value_json.h"
#include "types/type_names.h"

// An expression is a list of nodes, each after those it uses and the whole last, so that shared parts stay shared.
namespace millrace {
namespace {

using Kind = ExpressionNode::Kind;

std::size_t add_node(const ExpressionNode& node, Json& nodes,
                     std::unordered_map<const ExpressionNode*, std::size_t>& added) {
  if (const auto found = added.find(&node); found != added.end()) return found->second;
  std::vector<std::size_t> arguments;
  for (const Expression& argument : node.arguments) arguments.push_back(add_node(argument.node(), nodes, added));
  Json& json = nodes.emplace_back();
  if (node.kind == Kind::column) json["column"] = node.position;
  if (node.kind == Kind::field) json["field"] = node.position;
  if (node.kind == Kind::variable) json["variable"] = node.position;
  if (node.kind == Kind::constant) json["constant"] = Json::parse(value_to_json(node.value, Numbers::quoted));
  if (node.kind == Kind::call) {
    const auto& overloads = overloads_of(node.function->name());
    json["call"] = node.function->name();
    if (overloads.size() > 1) json["overload"] = std::ranges::find(overloads, node.function) - overloads.begin();
    if (node.position != 0) json["variables"] = node.position;
  }
  if (!arguments.empty()) json["of"] = arguments;
  json["type"] = type_to_json(*node.type);
  return added[&node] = nodes.size() - 1;
}

Expression node_from_json(const Json& json, const std::vector<Expression>& earlier) {
  const TypePtr type = type_from_json(json.at("type"));
  if (json.contains("column")) return Expression::column(json["column"].get<int>(), type);
  if (json.contains("variable")) return make_variable(json["variable"].get<int>(), type);
  if (json.contains("constant")) return Expression::constant(value_from_json(json["constant"], type));
  std::vector<Expression> arguments;
  for (const Json& index : json.value("of", Json::array())) arguments.push_back(earlier.at(index.get<std::size_t>()));
  if (json.contains("field")) return arguments.at(0).field(json["field"].get<int>());
  const auto name = json.at("call").get<std::string>();
  const auto overload = json.value("overload", std::size_t{0});
  if (overload >= overloads_of(name).size()) {
    throw Error("bad-plan", "the plan calls `{}`, which this version of millrace lacks", name);
  }
  return make_call(*overloads_of(name)[overload], std::move(arguments), type, json.value("variables", 0));
}

}  // namespace

Json Expression::to_json() const {
  Json nodes = Json::array();
  std::unordered_map<const ExpressionNode*, std::size_t> added;
  add_node(*node_, nodes, added);
  return nodes;
}

Expression Expression::from_json(const Json& json) {
  std::vector<Expression> nodes;
  for (const Json& node : json) nodes.push_back(node_from_json(node, nodes));
  if (nodes.empty()) throw Error("bad-plan", "the plan holds an empty expression");
  return nodes.back();
}

}  // namespace millrace
