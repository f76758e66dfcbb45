#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "base/json.h"

namespace millrace::pipeline_expressions {

struct Function;

struct Node {
  enum class Kind : std::uint8_t {
    literal,
    call,           ///< `function` of the children.
    selection,      ///< The second child picks a property or an item of the first.
    interpolation,  ///< The children, joined as text.
  };

  Kind kind = Kind::literal;
  Span span;
  Json value;
  const Function* function = nullptr;
  bool optional = false;  ///< A selection written with `?`.
  std::vector<Node> children;
};

/// Parses a whole JSON string value. Unknown functions and wrong numbers of arguments fail here.
Node parse(std::string_view text);

}  // namespace millrace::pipeline_expressions
