#pragma once

#include <fmt/ranges.h>

#include <string>
#include <vector>

#include "functions/binding.h"
#include "functions/evaluator.h"
#include "functions/value_json.h"
#include "script/parser.h"

namespace millrace {

inline script::Node parsed(std::string_view text) { return script::parse_expression({"test", std::string(text)}); }

/// Each row as `millrace eval --json` would print it.
inline std::vector<std::string> printed_rows(const ArrayPtr& column) {
  check(column->ValidateFull());
  std::vector<std::string> rows(column->length());
  for (std::int64_t row = 0; row < column->length(); ++row)
    rows[row] = value_to_json(column->Slice(row, 1), Numbers::bare);
  return rows;
}

/// A stream to try expressions on. Until it is given a column, it has one row.
struct TestStream {
  FlowContext flow;
  Columns columns;
  Batch batch{.rows = 1};

  Scope scope() const { return {.flow = flow, .columns = columns, .stream = "rows"}; }
  Expression bind(std::string_view text) const { return bind_expression(parsed(text), scope()); }
  ArrayPtr evaluate(const Expression& expression) const { return Evaluator({expression}).evaluate(batch).front(); }

  Column& add(const std::string& name, const ArrayPtr& values) {
    batch.columns.push_back(values);
    batch.rows = values->length();
    return columns.emplace_back(name, values->type(), std::vector<std::string>{"rows"}, "rows");
  }
  /// `values` is an array literal with an item for each row.
  Column& add(const std::string& name, std::string_view values) {
    const TestStream empty;
    return add(name, static_cast<const arrow::ListArray&>(*empty.evaluate(empty.bind(values))).value_slice(0));
  }

  /// The rows, with spaces between them.
  std::string values(std::string_view text) const {
    return fmt::to_string(fmt::join(printed_rows(evaluate(bind(text))), " "));
  }
};

inline std::string value_of_expression(std::string_view text) {
  try {
    return TestStream().values(text);
  } catch (const Error& error) {
    return error.diagnostic().code;
  }
}

}  // namespace millrace
