#include "jobs/flow_parameters.h"

#include "script/parser.h"
#include "types/text_builder.h"
#include "types/type_evidence.h"
#include "types/type_names.h"
#include "types/value_text.h"

namespace millrace {
namespace {

using script::Kind;
using script::Node;

/// An expression for a value that was typed on a command line.
Node plain_value(const std::string& name, const std::string& text, const TypePtr& type) {
  Node literal{.kind = Kind::string, .text = text};
  if (type->id() == arrow::Type::STRING) return literal;
  if (arrow::is_nested(type->id())) return script::parse_expression({"-p " + name, text});
  TextBuilder column;
  column.append(text);
  const ArrayPtr value = convert_column(column.finish(), type);
  TypeEvidence evidence;
  evidence.observe_literal(text);
  if (value->IsNull(0) || (arrow::is_integer(type->id()) && evidence.needed_scale() > 0)) {
    throw Error("bad-parameter", "`{}` is not a value for `{}`, which is {}", text, name, type_name(*type));
  }
  std::string function = type_name(*type).substr(0, type_name(*type).find('('));
  Node call{.kind = Kind::call, .text = "to" + function, .children = {literal}};
  call.children[0].text = static_cast<const arrow::StringArray&>(*column_to_text(value)).GetString(0);
  if (const auto* decimal = dynamic_cast<const arrow::DecimalType*>(type.get())) {
    for (const int size : {decimal->precision(), decimal->scale()})
      call.children.push_back({Kind::number, std::to_string(size)});
  }
  return call;
}

}  // namespace

FlowContext flow_context(const script::Script& script, const FlowCall& call, GivenParameters& given) {
  FlowContext context;
  for (const Node& declaration : script.parameters) {
    const std::string& name = declaration.text;
    Parameter& parameter = context.parameters[name] = {bind_type(declaration.children[0])};
    if (const auto passed = call.parameters.find(name); passed != call.parameters.end()) {
      parameter.value =
          script::parse_expression({fmt::format("activity {}, parameter {}", call.activity, name), passed->second});
    } else if (const auto text = given.take(name)) {
      parameter.value = plain_value(name, *text, parameter.type);
    } else if (declaration.children.size() > 1) {
      parameter.value = declaration.children[1];
    }
  }
  return context;
}

}  // namespace millrace
