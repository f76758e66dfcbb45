#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/diagnostic.h"

namespace millrace::script {

/// Each kind lists what `text` and `children` hold. Names have lost their braces and strings their quotes and escapes.
enum class Kind : std::uint8_t {
  // Expressions
  string,           ///< text
  interpolation,    ///< children: strings and expressions, in order
  number,           ///< text, as written
  boolean,          ///< text: true or false
  null,             ///<
  column,           ///< text; children: the names of `stream@` qualifiers
  parameter,        ///< text: `$name`, without the dollar
  local,            ///< text: `:name`
  lambda_variable,  ///< text: `#item`
  pattern_symbol,   ///< text: what follows the dollar in `$$`, `$0`, `$#`, `$1`
  call,             ///< text; children: arguments. A clause such as `mapColumn(...)` is a call too.
  cached_lookup,    ///< text: the sink; children: the call
  unary,            ///< text: the operator; children: operand
  binary,           ///< text: the operator; children: left, right
  index,            ///< children: collection, index
  field,            ///< text; children: the struct
  group,            ///< children: the expression in round brackets
  array,            ///< children: items
  map,              ///< children: key, value, key, value
  structure,        ///< children: assignments
  typed,            ///< `value ? type`; children: value, type
  // Arguments
  option,       ///< `text: value`; children: value
  assignment,   ///< `left = right`; children: left, right
  definition,   ///< `text := value`; children: value
  declaration,  ///< `text as type`; children: type, then a parameter's default if it has one
  // Types
  scalar_type,  ///< text; children: numbers for precision and scale, then a string for a format
  array_type,   ///< children: item type
  map_type,     ///< children: key type, value type
  struct_type,  ///< children: declarations
  // Other
  name,      ///< text
  function,  ///< `text(types) as type = body` in a library; children: the arguments' types, the result's, the body
};

/// A word or a mark as it was written. Each token of the source belongs to exactly one part of the tree.
struct Token {
  std::string trivia;  ///< The white space and comments before it.
  std::string text;
  std::size_t parts_before = 0;  ///< How many of its owner's parts come first.
};

struct Node {
  Kind kind = Kind::null;
  std::string text;
  std::vector<Node> children;
  Span span;
  std::vector<Token> tokens;

  bool is_call(std::string_view function) const { return kind == Kind::call && text == function; }
};

/// `inputs operation(arguments) ~> name@(outputs)`.
struct Statement {
  std::vector<Node> inputs;  ///< Names; one output of a split is the single name `split@output`.
  Node operation;            ///< A call.
  Node name;
  std::vector<Node> outputs;
  std::vector<Token> tokens;
};

struct Script {
  std::vector<Node> parameters;  ///< Declarations.
  std::vector<Statement> statements;
  std::vector<Node> functions;  ///< A function library holds these and nothing else.
  std::vector<Token> tokens;
};

}  // namespace millrace::script
