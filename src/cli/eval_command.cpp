#include "cli/eval_command.h"

#include "functions/binding.h"
#include "functions/evaluator.h"
#include "functions/value_json.h"
#include "pipeline_expressions/evaluate.h"
#include "script/parser.h"

namespace millrace {
namespace {

/// JSON text, in which a decimal keeps all its digits.
std::string value_of_flow_expression(const std::string& text) {
  const FlowContext flow;
  const Columns columns;
  const Expression bound = bind_expression(script::parse_expression({"expression", text}), {flow, columns});
  return value_to_json(Evaluator({bound}).evaluate({.rows = 1}).front(), Numbers::bare);
}

}  // namespace

void eval_command(const EvalRequest& request, Console& console) {
  const std::string value = request.is_pipeline
                                ? pipeline_expressions::evaluate_string(request.expression, Json::object()).dump()
                                : value_of_flow_expression(request.expression);
  const bool is_bare_text = !console.json && value.starts_with('"');
  console.result((is_bare_text ? Json::parse(value).get<std::string>() : value) + "\n");
}

}  // namespace millrace
