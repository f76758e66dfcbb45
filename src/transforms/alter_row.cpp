#include "functions/binder.h"
#include "transforms/derive.h"
#include "transforms/registry.h"

namespace millrace {
namespace {

void bind(Binding& binding) {
  static const std::map<std::string, RowMarker> markers{{"insertIf", RowMarker::insert},
                                                        {"updateIf", RowMarker::update},
                                                        {"upsertIf", RowMarker::upsert},
                                                        {"deleteIf", RowMarker::remove}};
  const Stream& input = binding.inputs[0];
  const Scope scope = binding.scope(input);
  std::vector<Expression> cases;
  for (const script::Node* node : binding.arguments.others()) {
    const auto marker = markers.find(node->text);
    if (node->kind != script::Kind::call || marker == markers.end() || node->children.size() != 1) {
      throw Error("bad-argument", "insertIf, updateIf, upsertIf or deleteIf was expected, with one condition")
          .at(node->span);
    }
    cases.push_back(bind_expression_as(node->children[0], scope, arrow::boolean()));
    cases.push_back(integer_constant(static_cast<int>(marker->second)));
  }
  cases.push_back(integer_constant(static_cast<int>(RowMarker::insert)));
  const Expression marker = cases.size() == 1 ? cases[0] : Binder(scope).apply("case", cases);
  binding.output(with_columns(binding, input, {{{.name = std::string(row_marker_column), .hidden = true}, {marker}}}));
}

}  // namespace

Transformation alter_row_transformation() {
  return {.name = "alterRow",
          .doc =
              "Marks each row by the first true condition, or else as an insert. `isUpdate()` and its kin read the "
              "mark. A file sink writes every row.",
          .example = "orders alterRow(deleteIf(cancelled), upsertIf(true())) ~> marked",
          .bind = bind};
}

}  // namespace millrace
