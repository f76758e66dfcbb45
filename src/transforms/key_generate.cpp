#include "transforms/derive.h"
#include "transforms/registry.h"
#include "transforms/row_number.h"

namespace millrace {
namespace {

void bind(Binding& binding) {
  binding.expect_only_options();
  const Arguments& arguments = binding.arguments;
  const script::Node& key = declared_outputs(binding, 1, 1, "`output(name as long)`")[0];
  const Stream& input = binding.inputs[0];
  const auto position = static_cast<int>(input.columns.size());
  Stream numbered =
      binding.then(input, row_number_step(position, arguments.value("startAt"), arguments.value("stepValue")));
  numbered.columns.push_back({.name = "key", .type = arrow::int64(), .hidden = true});

  const Derived column{{.name = key.text}, {numbered.column(position), bind_type(key.children[0])}};
  binding.output(with_columns(binding, numbered, {column}, 1));
}

}  // namespace

Transformation key_generate_transformation() {
  using enum Option::Kind;
  return {.name = "keyGenerate",
          .doc = "Numbers the rows in input order, with no gaps.",
          .example = "orders keyGenerate(output(key as long), startAt: 1L) ~> numbered",
          .options = {{"output", clause, "The new column."},
                      {"startAt", integer, "The first row's key.", 1},
                      {"stepValue", integer, "The step from row to row.", 1}},
          .bind = bind};
}

}  // namespace millrace
