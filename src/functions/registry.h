#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "functions/function.h"

namespace millrace {

/// A section of the manual, and a file in functions/library.
struct FunctionGroup {
  enum class Seen : std::uint8_t { row, group, window };

  std::string_view title;
  Functions functions;
  /// The rows that one call sees.
  Seen seen = Seen::row;
};

const std::vector<FunctionGroup>& function_groups();

/// In the order in which they are tried; none for an unknown name. Names ignore case.
/// A name in braces is one that the binder uses and a script cannot call.
const std::vector<const Function*>& overloads_of(std::string_view name);

/// The names that a script can call.
std::vector<std::string> function_names();

}  // namespace millrace
