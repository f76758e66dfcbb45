#include "functions/evaluator.h"

#include <algorithm>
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

  const Term* add(const ExpressionNode& node) {
    const Term*& added = by_node[&node];
    if (added != nullptr) return added;
    Term term{.node = &node, .is_cheap = node.function == nullptr || node.function->has(Function::cheap)};
    for (const Expression& argument : node.arguments) {
      term.arguments.push_back(add(argument.node()));
      term.is_cheap &= term.arguments.back()->is_cheap;
    }
    const Term*& equal = by_meaning[meaning_of(term)];
    if (equal == nullptr) equal = &terms.emplace_back(std::move(term));
    return added = equal;
  }

  /// The same for two terms that always have the same value.
  static std::string meaning_of(const Term& term) {
    const ExpressionNode& node = *term.node;
    const bool is_unique = node.function != nullptr && node.function->has(Function::varies);
    std::string meaning =
        fmt::format("{} {} {} {} {}", static_cast<int>(node.kind), node.position, fmt::ptr(node.function),
                    fmt::ptr(is_unique ? &node : nullptr), node.type->fingerprint());
    for (const Term* argument : term.arguments) meaning += fmt::format(" {}", fmt::ptr(argument));
    if (!node.value) return meaning;
    // Printing a whole cache would cost more than sharing it could save.
    constexpr std::int64_t most_printed_bytes = 1 << 16;
    if (bytes_of(*node.value) > most_printed_bytes) return meaning + fmt::format(" {}", fmt::ptr(node.value.get()));
    return meaning + value_to_json(node.value, Numbers::bare);
  }

  std::vector<Expression> expressions;
  std::deque<Term> terms;
  std::unordered_map<const ExpressionNode*, const Term*> by_node;
  std::unordered_map<std::string, const Term*> by_meaning;
  std::vector<const Term*> results;
};

Evaluator::Evaluator(std::vector<Expression> expressions)
    : program_(std::make_shared<Program>(std::move(expressions))) {}

bool Evaluator::counts_rows() const {
  return std::ranges::any_of(program_->terms, [](const Term& term) {
    return term.node->function != nullptr && term.node->function->has(Function::counts_rows);
  });
}

std::vector<ArrayPtr> Evaluator::evaluate(const Batch& batch, std::int64_t first_row) const {
  Frame frame(batch, first_row);
  std::vector<ArrayPtr> columns;
  columns.reserve(program_->results.size());
  for (const Term* result : program_->results) columns.push_back(frame.column(*result));
  return columns;
}

}  // namespace millrace
