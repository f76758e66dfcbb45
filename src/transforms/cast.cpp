#include "functions/binder.h"
#include "transforms/derive.h"
#include "transforms/failures.h"
#include "transforms/projection.h"
#include "transforms/registry.h"
#include "types/conversion.h"
#include "types/type_names.h"

namespace millrace {
namespace {

void bind(Binding& binding) {
  binding.expect_only_options();
  const Stream& input = binding.inputs[0];
  const script::Node* output = binding.arguments.clause("output");
  if (output == nullptr) throw Error("bad-argument", "`cast` needs `output(name as type, ...)`");
  const std::vector<Field> fields = declared_fields(output->children, {}, false);

  // The converted values go beside the old ones first, so that the two can be compared.
  std::vector<Derived> beside;
  std::vector<std::size_t> positions;
  for (const Field& field : fields) {
    const Span& span = output->children[beside.size()].span;
    const auto position = find_column(input.columns, field.name);
    if (!position) throw unknown_column(input, field.name).at(span);
    const TypePtr type = field.to_arrow()->type();
    if (!can_convert(*input.columns[*position].type, *type)) {
      throw Error("wrong-type", "{} does not convert to {}", type_name(*input.columns[*position].type),
                  type_name(*type))
          .at(span);
    }
    positions.push_back(*position);
    beside.push_back({{.name = fmt::format("cast {}", beside.size()), .hidden = true},
                      {input.column(*position), type, field.patterns}});
  }
  Stream both = with_columns(binding, input, beside);

  const Scope scope = binding.scope(both);
  Binder binder(scope);
  std::vector<Assertion> assertions;
  std::vector<Derived> replaced;
  for (const std::size_t position : positions) {
    const Expression before = both.column(position);
    const Expression after = both.column(input.columns.size() + replaced.size());
    const std::string& name = input.columns[position].name;
    const Expression was_lost =
        binder.apply("and", {binder.apply("isNull", {after}), binder.apply("not", {binder.apply("isNull", {before})})});
    assertions.push_back(
        {name, was_lost, text_constant(fmt::format("{} is not a valid {}", name, type_name(*after.type())))});
    replaced.push_back({{.name = name}, {after}, position});
  }
  if (binding.arguments.flag("errors")) both = mark_failures(binding, both, assertions, false);
  Stream result = with_columns(binding, both, replaced);
  binding.output(without_columns(binding, result, input.columns.size(), beside.size()));
}

}  // namespace

Transformation cast_transformation() {
  using enum Option::Kind;
  return {
      .name = "cast",
      .doc = "Changes the types of columns where they stand. A value that does not convert becomes null.",
      .example = "orders cast(output(qty as integer, day as date 'dd.MM.yyyy'), errors: true) ~> typed",
      .options = {{"output", clause, "The columns and their new types."},
                  {"errors", boolean, "Tags such a row as failing an assertion whose id is the column's name.", false}},
      .bind = bind};
}

}  // namespace millrace
