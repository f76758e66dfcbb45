#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "designer/flow_structure.h"
#include "designer/row_shapes.h"
#include "transforms/options.h"

namespace millrace::designer {

/// One control of a step's form, and the part of the statement that it stands for.
struct StepField {
  enum class Kind : std::uint8_t {
    // The option named `key`.
    flag,
    number,
    long_number,
    text,
    multiline,
    choice,
    texts,
    pairs,
    expression,
    // The whole text of the clause named `clause`.
    mapping,
    projection,
    unroll,
    // Lists.
    rows,
    conditions,   ///< The terms of one condition, joined by `&&`.
    branches,     ///< A split's conditions, each with the name of its output.
    field_rules,  ///< The rules of a `select` just before the step.
    // Others.
    last_output,  ///< The output of a split that has no condition.
    single_file,
    flowlet,
    store,    ///< The `dataset` or `linkedService` of the step's entry.
    service,  ///< The linked service that the entry names under `key`.
  };

  std::string key;
  Kind kind;
  Label label;
  Label help = {};
  /// It is offered only for these sorts of store, such as `table`, unless it has a value. Empty: for all.
  std::vector<std::string> applies_to = {};

  Json fallback = {};
  std::vector<NamedValue> choices = {};
  bool is_inverted = false;
  /// Data Factory lacks it.
  bool is_ours = false;

  /// Rows are the arguments of this clause. With none they are the step's own: the calls named in `calls`, or else
  /// those that no other field takes.
  std::string clause = {};
  std::size_t occurrence = 0;
  std::vector<std::string> calls = {};
  std::vector<RowShape> shapes = {};
  std::size_t fewest_rows = 0;
  std::size_t most_rows = 0;  ///< 0: no limit.
};

struct StepSection {
  Label title;
  std::vector<StepField> fields;
};

struct StepForm {
  std::string operation;
  Label label;
  Label about;
  Label group;
  NewStep fresh;
  std::vector<StepSection> sections;
};

/// One for each transformation, in the order of the palette. Every option that has an effect is in its form.
const std::vector<StepForm>& step_forms();
/// An unknown transformation has a plain list of its arguments.
StepForm form_of(const script::Statement& statement);

/// The field for one of a transformation's options. Its kind, default and help come of the declaration.
StepField option_field(std::string_view operation, const Option& option);

}  // namespace millrace::designer
