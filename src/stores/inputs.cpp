#include "stores/inputs.h"

#include <filesystem>
#include <set>

#include "base/diagnostic.h"
#include "stores/wildcards.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

/// Spark and its kin leave `_SUCCESS` and `_temporary`, while `_2024.csv` is somebody's data.
bool is_hidden_or_marker(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && name.find('.') == std::string_view::npos);
}

void add_files(const fs::path& path, std::set<std::string>& files) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) {
    files.insert(path);
    return;
  }
  for (const std::string& inner : match_paths(path, "**/*", is_hidden_or_marker)) {
    if (!fs::is_directory(path / inner, ignored)) files.insert(path / inner);
  }
}

std::set<std::string> files_named_by(const std::string& argument) {
  std::set<std::string> files;
  if (std::error_code ignored; fs::exists(argument, ignored) || !has_wildcards(argument)) {
    add_files(argument, files);
    if (files.empty()) throw Error("no-files", "the folder holds no files").in_file(argument);
    return files;
  }
  for (const std::string& pattern : expand_alternatives(argument)) {
    const bool absolute = pattern.starts_with('/');
    for (const std::string& path : match_paths(absolute ? "/" : ".", pattern, is_hidden_or_marker)) {
      add_files(absolute ? "/" + path : (path.empty() ? "." : path), files);
    }
  }
  if (files.empty()) throw Error("no-files", "no file matches `{}`", argument).hint("check the pattern and its case");
  return files;
}

}  // namespace

std::vector<StoredFile> expand_inputs(std::span<const std::string> arguments) {
  std::vector<StoredFile> files;
  std::set<fs::path> seen;
  for (const std::string& argument : arguments) {
    for (const std::string& path : files_named_by(argument)) {
      StoredFile file = find_file(path);
      if (seen.insert(fs::absolute(path).lexically_normal()).second) files.push_back(std::move(file));
    }
  }
  return files;
}

}  // namespace millrace
