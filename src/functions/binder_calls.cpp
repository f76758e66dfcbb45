#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "functions/binder.h"
#include "functions/registry.h"
#include "functions/signature.h"
#include "functions/type_rules.h"
#include "types/type_names.h"

// The part of the binder that turns a name and arguments into a call.
namespace millrace {
namespace {

[[noreturn]] void refuse_name(const script::Node& call, const FlowContext& flow) {
  if (call.text == "ERROR_FUNCTION") throw Error("unfinished", "this expression was left blank in the designer");
  if (call.text == "unfold")
    throw Error("misplaced", "`unfold` makes rows, so it belongs in the value of a column of `derive`");
  std::vector<std::string> names = function_names();
  for (const script::Node& function : flow.functions) names.push_back(function.text);
  throw Error("unknown-function", "there is no function `{}`", call.text)
      .at({call.span.source, call.span.begin, call.span.begin + call.text.size()})
      .suggest(call.text, names);
}

[[noreturn]] void refuse_arguments(std::string_view name, const std::vector<Expression>& arguments,
                                   const script::Node* written) {
  std::vector<std::string> types;
  types.reserve(arguments.size());
  for (const Expression& argument : arguments) types.push_back(type_name(*argument.type()));
  const auto& overloads = overloads_of(name);
  const bool is_operator =
      written != nullptr && (written->kind == script::Kind::binary || written->kind == script::Kind::unary);
  Error error("wrong-type", "`{}` does not take ({})", is_operator ? written->text : overloads.front()->name(),
              fmt::join(types, ", "));
  for (const Function* overload : overloads) {
    if (!overload->signature.starts_with('{')) error.note("there is {}", Signature::shown(*overload));
  }
  const auto is_text = [](const Expression& argument) { return argument.type()->id() == arrow::Type::STRING; };
  if (std::ranges::any_of(arguments, is_text) && !std::ranges::all_of(arguments, is_text)) {
    error.hint("text and other types never convert by themselves: use toString, toInteger or their kin");
  }
  throw error;
}

/// The values behind `columns()` have no declared type, so they turn into text where text is wanted.
void spread_into(std::vector<Expression>& arguments, const Expression& array, const Signature& signature) {
  const bool wants_text = signature.parameters.back().type.text == "string";
  const bool wants_one_type = signature.parameters.back().type.text == "T";
  for (const Expression& value : array.node().spread) {
    arguments.push_back(
        wants_text || wants_one_type ? converted(value, wants_text ? arrow::utf8() : item_type(*array.type())) : value);
  }
}

}  // namespace

std::string Call::text(std::size_t index) const {
  if (index >= arguments.size() || is_null_constant(arguments[index])) return "";
  return std::string(value_of<std::string_view>(arguments[index]));
}

Expression spread_of(Binder& binder, std::vector<Expression> values) {
  TypePtr type = arrow::null();
  for (const Expression& value : values) type = type ? common_type(type, computing_type(value.type())) : nullptr;
  std::vector<Expression> items;
  items.reserve(values.size());
  for (const Expression& value : values) items.push_back(converted(value, type ? type : arrow::utf8()));
  ExpressionNode node = binder.apply("array", items).node();
  node.spread = std::move(values);
  return Expression(std::make_shared<const ExpressionNode>(std::move(node)));
}

Expression Binder::apply(std::string_view name, const std::vector<Expression>& arguments) {
  return choose_overload(name, arguments, nullptr);
}

Expression Binder::bind_call(std::string_view name, const script::Node& node) {
  if (overloads_of(name).empty()) {
    for (const script::Node& function : scope_.flow.functions) {
      if (equal_ignoring_case(function.text, name)) return bind_library_call(function, node);
    }
    refuse_name(node, scope_.flow);
  }
  const Signature& signature = Signature::of(*overloads_of(name).front());
  std::vector<Expression> arguments;
  for (const script::Node& child : node.children) {
    if (signature.has_lambda() && signature.parameter(arguments.size()).is_lambda()) break;
    const Expression argument = bind(child);
    const bool spreads = signature.is_variadic() && !argument.node().spread.empty();
    spreads ? spread_into(arguments, argument, signature) : arguments.push_back(argument);
  }
  return choose_overload(name, arguments, &node);
}

Expression Binder::choose_overload(std::string_view name, const std::vector<Expression>& arguments,
                                   const script::Node* written) {
  for (const bool narrowing : {false, true}) {
    for (const Function* function : overloads_of(name)) {
      const Signature& signature = Signature::of(*function);
      if (!signature.takes(signature.has_lambda() ? written->children.size() : arguments.size())) continue;
      std::vector<Expression> values = arguments;
      for (const Signature::Parameter& parameter :
           std::span(signature.parameters).subspan(std::min(values.size(), signature.parameters.size()))) {
        if (parameter.default_value) values.push_back(bind(*parameter.default_value));
      }
      const std::optional<Signature::Match> match = signature.match(values, narrowing);
      if (!match) continue;
      for (std::size_t index = 0; index < values.size(); ++index) {
        values[index] = converted(values[index], match->arguments[index]);
        if (signature.parameter(index).is_fixed && !is_constant(values[index])) {
          throw Error("not-constant", "the {} of `{}` must be known before any row is read",
                      signature.parameter(index).name, function->name())
              .hint("use a literal or a parameter");
        }
      }
      Call call{*function, *this, std::move(values), match->result, written};
      return function->bind != nullptr ? function->bind(call) : call.build(call.type);
    }
  }
  refuse_arguments(name, arguments, written);
}

Expression Binder::bind_cached_lookup(const script::Node& node) {
  const script::Node& call = node.children[0];
  const std::string name = fmt::format("{{#{}}}", call.text);
  if (overloads_of(name).empty() || (ascii_lower(call.text).starts_with("output") && !call.children.empty()))
    throw Error("unknown-function", "a cache has `lookup(keys)`, `mlookup(keys)`, `output()` and `outputs()`");
  if (!scope_.flow.cache) throw Error("unknown-stream", "there is no cache sink `{}` here", node.text);
  const auto [rows, keys] = scope_.flow.cache(node.text);
  std::vector<Expression> arguments{rows, keys};
  for (const script::Node& key : call.children) arguments.push_back(bind(key));
  return apply(name, arguments);
}

Expression Binder::bind_library_call(const script::Node& function, const script::Node& call) {
  if (library_arguments_ != nullptr) throw Error("unsupported", "a library's function cannot call another");
  const std::size_t count = function.children.size() - 2;
  if (call.children.size() != count) {
    throw Error("wrong-type", "`{}` takes {} arguments, not {}", function.text, count, call.children.size());
  }
  const auto as_declared = [](const Expression& value, const script::Node& declared, const Span& span) {
    const TypePtr type = bind_type(declared);
    if (!common_type(computing_type(value.type()), type)) {
      throw Error("wrong-type", "expected {}, but this is {}", type_name(*type), type_name(*value.type())).at(span);
    }
    return converted(value, type);
  };
  std::vector<Expression> arguments;
  for (std::size_t index = 0; index < count; ++index) {
    arguments.push_back(as_declared(bind(call.children[index]), function.children[index], call.children[index].span));
  }
  library_arguments_ = &arguments;
  const Expression result = bind(function.children.back());
  library_arguments_ = nullptr;
  return as_declared(result, function.children[count], function.children.back().span);
}

}  // namespace millrace
