#pragma once

#include "designer/clause_entries.h"
#include "designer/input_tree.h"
#include "designer/mapping_rule.h"
#include "designer/step_input.h"

namespace millrace::designer {

/// The input of a `mapColumn`, once its step has unrolled it.
class MappingInput {
 public:
  explicit MappingInput(StepInput& step);

  StepInput& step() const { return step_; }
  const Columns& columns() const { return columns_; }
  const InputTree& tree() const { return tree_; }

  /// An expression that names a rule's matches by their paths below the records.
  std::string path_naming(const MappingRule& rule) const;

 private:
  StepInput& step_;
  Columns columns_;
  InputTree tree_;
};

/// What each entry of a `mapColumn` gives, though others may be broken or clash.
struct MappingAnalysis {
  struct Output {
    std::string name;
    TypePtr type;
    /// None for a computed value.
    std::optional<std::size_t> field;
    /// None where the clause is empty, and so maps every column.
    std::optional<std::size_t> entry;
  };

  MappingAnalysis(const MappingInput& input, const ClauseEntries& clause);

  std::vector<Output> outputs;
  /// By entry.
  std::map<std::size_t, Diagnostic> failures;
  /// The outputs that share a name, by their places.
  std::vector<std::vector<std::size_t>> clashes;
};

/// What the mapping editor shows: web/src/mapping/model.ts describes it.
Json describe_mapping(const MappingInput& input, const ClauseEntries& clause);

/// The lists that a step can unroll, and which of them `clause` names.
Json describe_unroll(StepInput& step, const std::string& clause);
/// `request` has `lists` and may have `root`, as `describe_unroll` spells them.
std::string unroll_clause(const Json& request);

}  // namespace millrace::designer
