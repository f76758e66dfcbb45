#include "functions/binder.h"
#include "transforms/failures.h"
#include "transforms/registry.h"

namespace millrace {
namespace {

/// `expectTrue(condition, ignore nulls, id, row filter, description)`
Assertion bind_expect_true(const script::Node& node, const Scope& scope, std::size_t number) {
  const auto& arguments = node.children;
  const auto constant = [&](std::size_t index) {
    return index < arguments.size() ? constant_value(arguments[index], scope) : Json();
  };
  const auto argument = [&](std::size_t index, const TypePtr& type) {
    return index < arguments.size() ? bind_expression_as(arguments[index], scope, type) : null_constant(type);
  };
  Binder binder(scope);
  const Expression holds =
      binder.apply("iifNull", {argument(0, arrow::boolean()), boolean_constant(constant(1) == true)});
  Expression fails = binder.apply("not", {holds});
  if (const Expression filter = argument(3, arrow::boolean()); !is_null_constant(filter))
    fails = binder.apply("and", {filter, fails});
  const Json id = constant(2);
  return {id.is_string() ? id.get<std::string>() : fmt::format("assert{}", number), fails, argument(4, arrow::utf8())};
}

void bind(Binding& binding) {
  const Scope scope = binding.scope(binding.inputs[0]);
  std::vector<Assertion> assertions;
  for (const script::Node* node : binding.arguments.others()) {
    if (node->is_call("expectUnique") || node->is_call("expectExists")) {
      throw Error("unsupported", "`{}` is not supported", node->text).at(node->span);
    }
    if (!node->is_call("expectTrue") || node->children.empty() || node->children.size() > 5) {
      throw Error("bad-argument", "`expectTrue(condition, ignoreNulls, id, filter, description)` was expected")
          .at(node->span);
    }
    assertions.push_back(bind_expect_true(*node, scope, assertions.size() + 1));
  }
  binding.output(mark_failures(binding, binding.inputs[0], assertions, binding.arguments.flag("abort")));
}

}  // namespace

Transformation assert_transformation() {
  return {.name = "assert",
          .doc =
              "Tags the rows that fail `expectTrue(condition, ignoreNulls, id, filter, description)`; it removes none. "
              "`isError()`, `hasError(id)` and a sink's rejected-row options read the tags.",
          .example = "orders assert(expectTrue(qty > 0, false, 'positive', null, \"bad quantity {qty}\")) ~> checked",
          .options = {{"abort", Option::Kind::boolean, "The first failure ends the run.", false}},
          .bind = bind,
          .most_inputs = 2};
}

}  // namespace millrace
