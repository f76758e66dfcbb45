#include "functions/evaluator.h"

#include <deque>
#include <unordered_map>

#include "functions/frame.h"
#include "functions/function.h"
#include "functions/value_json.h"

namespace millrace {

struct Evaluator::Program {
  explicit Program(std::vector<Expression> all) : expressions(std::move(all)) {
    for (const Expression& expression : expressions) results.push_back(add(expression.node()));
  }

  const Step* add(const ExpressionNode& node) {
    const Step*& added = by_node[&node];
    if (added != nullptr) return added;
    Step step{.node = &node, .is_cheap = node.function == nullptr || node.function->has(Function::cheap)};
    for (const Expression& argument : node.arguments) {
      step.arguments.push_back(add(argument.node()));
      step.is_cheap &= step.arguments.back()->is_cheap;
    }
    const Step*& equal = by_meaning[meaning_of(step)];
    if (equal == nullptr) equal = &steps.emplace_back(std::move(step));
    return added = equal;
  }

  /// The same for two steps that always have the same value.
  static std::string meaning_of(const Step& step) {
    const ExpressionNode& node = *step.node;
    const bool is_unique = node.function != nullptr && node.function->has(Function::varies);
    std::string meaning =
        fmt::format("{} {} {} {} {}", static_cast<int>(node.kind), node.position, fmt::ptr(node.function),
                    fmt::ptr(is_unique ? &node : nullptr), node.type->fingerprint());
    for (const Step* argument : step.arguments) meaning += fmt::format(" {}", fmt::ptr(argument));
    return node.value ? meaning + value_to_json(node.value, Numbers::bare) : meaning;
  }

  std::vector<Expression> expressions;
  std::deque<Step> steps;
  std::unordered_map<const ExpressionNode*, const Step*> by_node;
  std::unordered_map<std::string, const Step*> by_meaning;
  std::vector<const Step*> results;
};

Evaluator::Evaluator(std::vector<Expression> expressions)
    : program_(std::make_shared<Program>(std::move(expressions))) {}

std::vector<ArrayPtr> Evaluator::evaluate(const Batch& batch) const {
  Frame frame(batch);
  std::vector<ArrayPtr> columns;
  columns.reserve(program_->results.size());
  for (const Step* result : program_->results) columns.push_back(frame.column(*result));
  return columns;
}

}  // namespace millrace
