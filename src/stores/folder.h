#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stores/file.h"

namespace millrace {

struct ListedFile {
  StoredFile stored;
  std::string path_from_root;  ///< `in/a/x.csv`
};

/// A container of a file store. Its paths use `/` and start at its root, with or without a leading `/`.
class Folder {
 public:
  explicit Folder(std::filesystem::path root) : root_(std::move(root)) {}

  const std::filesystem::path& root() const { return root_; }

  /// Where the store keeps `relative`. Fails if that is outside the root. Links that the owner made are trusted.
  std::string resolve(std::string_view relative) const;

  /// The file at `relative`, or the files directly in that folder but for names that start with `_` or `.`.
  /// In path order; empty if nothing is there.
  std::vector<ListedFile> list(std::string_view relative) const;

  /// What a data flow's `wildcardPaths` match: in path order, each file once. A folder stands for the files in it.
  std::vector<ListedFile> match(std::span<const std::string> patterns) const;

  bool is_file(std::string_view relative) const;
  bool is_folder(std::string_view relative) const;
  /// The names of the files and folders directly in a folder, sorted, but for output that is still being written.
  std::vector<std::string> names(std::string_view relative) const;
  /// The files in a folder, hidden ones included, in path order.
  std::vector<ListedFile> all_files(std::string_view relative, bool at_any_depth) const;
  /// Removes a folder and those in it, as far as they hold no file. The root stays.
  void remove_empty_folders(std::string_view relative) const;

 private:
  std::filesystem::path root_;
};

/// Either part may be empty.
std::string join_path(std::string_view folder, std::string_view name);

/// What follows `folder` in a normalized `path`, if the path is inside it.
std::optional<std::string> path_below(std::string_view folder, const std::string& path);

/// `/a//b/../c/` is `a/c`, and the root is empty. Fails on a path that leaves the root.
std::string normalize_store_path(std::string_view relative);

}  // namespace millrace
