#include "functions/binding.h"

#include "base/text.h"
#include "functions/binder.h"
#include "functions/evaluator.h"
#include "functions/type_rules.h"
#include "functions/value_json.h"
#include "types/number_text.h"
#include "types/type_names.h"

namespace millrace {
namespace {

using script::Kind;

TypePtr bind_scalar_type(const script::Node& node) {
  if (equal_ignoring_case(node.text, "any")) return arrow::utf8();
  if (equal_ignoring_case(node.text, "decimal")) {
    std::vector<std::int64_t> digits;
    for (const script::Node& child : node.children) {
      if (child.kind != Kind::number) continue;
      digits.push_back(static_cast<std::int64_t>(std::min<Int128>(parse_integer(child.text).value_or(-1), INT32_MAX)));
    }
    if (digits.size() > 2) throw Error("bad-type", "a decimal has a precision and a scale, and no more");
    return digits.empty() ? decimal_type(10, 2) : decimal_type(digits[0], digits.size() == 2 ? digits[1] : 0);
  }
  if (TypePtr type = scalar_type_named(node.text)) return type;
  throw Error("bad-type", "there is no type `{}`", node.text)
      .suggest(node.text,
               split_text("string boolean byte short integer long float double decimal date timestamp binary", ' '));
}

}  // namespace

Expression bind_expression(const script::Node& node, const Scope& scope) { return Binder(scope).bind(node); }

Expression bind_expression_as(const script::Node& node, const Scope& scope, const TypePtr& type) {
  const Expression bound = bind_expression(node, scope);
  if (!bound.type()->Equals(*type) && !widens_to(computing_type(bound.type()), type)) {
    throw Error("wrong-type", "expected {}, but this is {}", type_name(*type), type_name(*bound.type())).at(node.span);
  }
  return converted(bound, type);
}

Json constant_value(const script::Node& node, const Scope& scope) {
  if (node.kind == Kind::map) {  // An option's map may mix types, as in ['sort' -> 'name', 'limit' -> 10].
    Json entries = Json::object();
    for (std::size_t index = 0; index < node.children.size(); index += 2) {
      const Json key = constant_value(node.children[index], scope);
      entries[key.is_string() ? key.get<std::string>() : key.dump()] = constant_value(node.children[index + 1], scope);
    }
    return entries;
  }
  const Expression bound = bind_expression(node, scope);
  if (bound.node().reads_columns) {
    throw Error("not-constant", "this must be known before any row is read, but it reads a column").at(node.span);
  }
  return Json::parse(value_to_json(Evaluator({bound}).evaluate({.rows = 1}).front(), Numbers::bare));
}

TypePtr bind_type(const script::Node& node) try {
  if (node.kind == Kind::scalar_type) return bind_scalar_type(node);
  if (node.kind == Kind::array_type) return arrow::list(bind_type(node.children[0]));
  if (node.kind == Kind::map_type) return arrow::map(bind_type(node.children[0]), bind_type(node.children[1]));
  if (node.kind != Kind::struct_type) throw Error("bad-type", "expected a type");
  arrow::FieldVector fields;
  for (const script::Node& field : node.children)
    fields.push_back(arrow::field(field.text, bind_type(field.children[0])));
  return arrow::struct_(fields);
} catch (Error& error) {
  if (!error.has_place()) error.at(node.span);
  throw;
}

}  // namespace millrace
