#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "functions/columns.h"
#include "functions/expression.h"
#include "script/syntax.h"

namespace millrace {

class Reductions;

/// A flow parameter. Its value is an expression, bound wherever the parameter is used.
struct Parameter {
  TypePtr type;
  std::optional<script::Node> value;
};

/// What a cache sink holds: two constant arrays of structs, with an item for each row.
struct CachedRows {
  Expression rows;
  Expression keys;
};

/// What every expression of one run of a flow shares.
struct FlowContext {
  std::map<std::string, Parameter> parameters;
  std::chrono::system_clock::time_point start = std::chrono::system_clock::now();
  /// Those of the flow's libraries.
  std::vector<script::Node> functions;
  /// Fills the cache sink of that name, unless it has been filled.
  std::function<CachedRows(const std::string& sink)> cache;
};

/// The column that a pattern is being tried on, or has matched.
struct PatternColumn {
  enum class Part : std::uint8_t {
    condition,  ///< Inside `match(...)`: `name`, `type`, `stream`, `position` and `origin` describe the column.
    name,       ///< Left of `=`: `$$` is the column's name.
    value,      ///< Right of `=`: `$$` is its value.
  };
  Part part;
  Column column;
  Expression value;
  std::string path;                   ///< `$0`
  int position = 0;                   ///< `$#`, from 1
  std::vector<std::string> captures;  ///< `$1` and on
};

/// What the names in an expression can mean.
struct Scope {
  const FlowContext& flow;
  const Columns& columns;
  std::string stream;
  const PatternColumn* pattern = nullptr;
  std::map<std::string, script::Node> locals;
  /// Set when an expression looks columns up by name or position, and so could see drifted ones.
  bool* saw_drift = nullptr;
  /// Set where aggregate functions may be called.
  Reductions* reductions = nullptr;
};

/// Resolves names, checks types and folds constants. Throws an `Error` with the span of the mistake.
Expression bind_expression(const script::Node& node, const Scope& scope);
/// The same, where the value must be of `type` or widen to it.
Expression bind_expression_as(const script::Node& node, const Scope& scope, const TypePtr& type);

/// The value of an expression that reads no row: dates and times as text, maps and structs as objects.
Json constant_value(const script::Node& node, const Scope& scope);

/// The type that a type node of the script names.
TypePtr bind_type(const script::Node& node);

}  // namespace millrace
