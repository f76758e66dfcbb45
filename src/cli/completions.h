#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace millrace {

struct DeclaredOption {
  /// With their dashes. An operand has none.
  std::vector<std::string> flags;
  std::string description;
  bool takes_value = false;
  std::vector<std::string> choices;
};

struct DeclaredCommand {
  std::string name;
  std::string description;
  std::vector<DeclaredOption> options;
  std::vector<DeclaredCommand> commands;
};

/// For `bash`, `zsh` or `fish`. Whatever has no choices completes as a file.
std::string completion_script(std::string_view shell, const DeclaredCommand& program);

}  // namespace millrace
