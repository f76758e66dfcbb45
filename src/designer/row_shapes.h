#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "designer/form_field.h"
#include "script/syntax.h"

/// The arguments of a step as the rows of a table, and back.
namespace millrace::designer {

struct NamedValue {
  std::string value;
  Label label;
};

/// One blank in a row.
struct RowCell {
  enum class Kind : std::uint8_t {
    expression,
    column,      ///< An expression that is most often a column.
    operand,     ///< The same, beside a comparison.
    argument,    ///< Anything that a call takes.
    name,        ///< Of a column.
    identifier,  ///< Of an output or a parameter.
    type,
    text,  ///< The value of a string.
    word,  ///< One of `choices`, as it is.
  };

  std::string key;  ///< In capitals, as the shape's pattern has it.
  Kind kind;
  Label label;
  /// What a new row has.
  std::string initial = {};
  std::vector<NamedValue> choices = {};
  /// What stands in the script if the cell is empty.
  std::string blank = {};
  /// Inside `each(...)`: `condition`, `name` or `value`.
  std::string pattern_part = {};
  /// Of a step with two inputs, the one whose columns it takes.
  std::optional<int> input = {};
};

struct RowShape {
  std::string key;
  Label label;
  /// Script in which a cell's key stands for its text. A part in square brackets is left out if its cell is empty.
  std::string pattern;
  std::vector<RowCell> cells;
};

struct ScriptRow {
  std::string shape;
  std::map<std::string, std::string> cells;

  bool operator==(const ScriptRow&) const = default;
};
using ScriptRows = std::vector<ScriptRow>;

/// By the first shape that fits. The last must fit anything.
ScriptRow read_row(const std::vector<RowShape>& shapes, const script::Node& node);
std::string write_row(const std::vector<RowShape>& shapes, const ScriptRow& row);

Json rows_to_json(const ScriptRows& rows);
ScriptRows rows_from_json(const Json& json);
Json choices_to_json(const std::vector<NamedValue>& choices);
Json shapes_to_json(const std::vector<RowShape>& shapes);

}  // namespace millrace::designer
