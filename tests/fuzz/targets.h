#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

namespace millrace::fuzz {

using Seeds = std::vector<std::string>;

struct Target {
  std::string name;
  /// It may refuse the input with an `Error`. Any other exception is a finding.
  void (*take)(const std::string& input);
  /// Made of the project's own examples and tests.
  Seeds (*seeds)();
};

std::vector<Target> file_targets();
std::vector<Target> language_targets();
std::vector<Target> all_targets();

/// Lets only findings through.
void try_input(const Target& target, const std::string& input);

/// The small files at any depth whose names end so.
Seeds files_in(const std::vector<std::filesystem::path>& folders, std::string_view ending);

inline void require(bool holds, const std::string& finding) {
  if (!holds) throw std::logic_error(finding);
}

}  // namespace millrace::fuzz
