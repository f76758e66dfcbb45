#include "stores/folder.h"

#include <fmt/ranges.h>

#include <ranges>
#include <set>

#include "base/diagnostic.h"
#include "base/text.h"
#include "stores/file_tree.h"
#include "stores/link_fence.h"
#include "stores/remote/mounts.h"
#include "stores/remote/remote_reader.h"
#include "stores/temporary_names.h"
#include "stores/wildcards.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

bool is_hidden(std::string_view name) { return name.starts_with('_') || name.starts_with('.'); }

void add_files(FileTree& tree, const fs::path& root, const fs::path& relative, std::set<std::string>& files) {
  const fs::path path = root / relative;
  if (!tree.is_folder(path)) {
    if (tree.exists(path)) files.insert(relative);
    return;
  }
  if (tree.is_file(path)) files.insert(relative);
  for (const std::string& name : tree.names(path)) {
    if (!is_hidden(name) && (!tree.is_folder(path / name) || tree.is_file(path / name))) files.insert(relative / name);
  }
}

std::vector<ListedFile> listed(FileTree& tree, const fs::path& root, const std::set<std::string>& paths) {
  std::vector<ListedFile> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) {
    LinkFence::check(root / path);
    files.push_back({tree.file(root / path), path});
  }
  if (is_remote_path(root.native())) {
    const auto stored = std::views::transform(files, &ListedFile::stored);
    expect_remote_reads({stored.begin(), stored.end()});
  }
  return files;
}

/// True if `folder` now holds nothing.
bool remove_empty_folders_in(FileTree& tree, const fs::path& folder) {
  bool is_empty = true;
  for (const std::string& name : tree.names(folder)) {
    const fs::path path = folder / name;
    const bool goes = !tree.is_link(path) && tree.is_folder(path) && remove_empty_folders_in(tree, path);
    if (goes) tree.remove_folder(path);
    is_empty = is_empty && goes;
  }
  return is_empty;
}

}  // namespace

std::string normalize_store_path(std::string_view relative) {
  if (relative.find('\0') != std::string_view::npos) {
    throw Error("bad-path", "the path `{}` holds a null character", abbreviated(relative));
  }
  std::vector<std::string> segments;
  for (std::string& segment : split_text(relative, '/')) {
    if (segment == "..") {
      if (segments.empty()) {
        throw Error("path-outside-store", "the path `{}` leaves its container", relative)
            .hint("remove the `..` from the value or parameter that the path is made of");
      }
      segments.pop_back();
    } else if (!segment.empty() && segment != ".") {
      segments.push_back(std::move(segment));
    }
  }
  return fmt::to_string(fmt::join(segments, "/"));
}

std::string join_path(std::string_view folder, std::string_view name) {
  return fmt::format("{}{}{}", folder, folder.empty() || name.empty() ? "" : "/", name);
}

std::optional<std::string> path_below(std::string_view folder, const std::string& path) {
  const std::string prefix = normalize_store_path(folder);
  if (prefix.empty()) return path;
  return path.starts_with(prefix + "/") ? std::optional(path.substr(prefix.size() + 1)) : std::nullopt;
}

std::string Folder::resolve(std::string_view relative) const {
  const std::string path = normalize_store_path(relative);
  const fs::path place = path.empty() ? root_ : root_ / path;
  LinkFence::check(place);
  return place;
}

std::vector<ListedFile> Folder::list(std::string_view relative) const {
  const auto tree = FileTree::holding(root_);
  std::set<std::string> files;
  add_files(*tree, root_, normalize_store_path(relative), files);
  return listed(*tree, root_, files);
}

std::vector<ListedFile> Folder::match(std::span<const std::string> patterns) const {
  const auto tree = FileTree::holding(root_);
  std::set<std::string> files;
  for (const std::string& pattern : patterns) {
    for (const std::string& alternative : expand_alternatives(pattern)) {
      for (const std::string& path : match_paths(*tree, root_, normalize_store_path(alternative), is_hidden)) {
        add_files(*tree, root_, path, files);
      }
    }
  }
  return listed(*tree, root_, files);
}

bool Folder::is_file(std::string_view relative) const { return FileTree::holding(root_)->is_file(resolve(relative)); }

bool Folder::is_folder(std::string_view relative) const {
  const auto tree = FileTree::holding(root_);
  return tree->exists(resolve(relative)) && tree->is_folder(resolve(relative));
}

std::vector<std::string> Folder::names(std::string_view relative) const {
  std::vector<std::string> names = FileTree::holding(root_)->names(resolve(relative));
  std::erase_if(names, is_temporary_name);
  return names;
}

std::vector<ListedFile> Folder::all_files(std::string_view relative, bool at_any_depth) const {
  const auto tree = FileTree::holding(root_);
  const std::string folder = normalize_store_path(relative);
  std::set<std::string> files;
  for (const std::string& path : match_paths(*tree, resolve(folder), at_any_depth ? "**/*" : "*", is_temporary_name)) {
    if (tree->is_file(root_ / folder / path)) files.insert(join_path(folder, path));
  }
  return listed(*tree, root_, files);
}

void Folder::remove_empty_folders(std::string_view relative) const {
  const auto tree = FileTree::holding(root_);
  const std::string folder = resolve(relative);
  const bool is_root = normalize_store_path(relative).empty();
  if (!is_root && (tree->is_link(folder) || !tree->is_folder(folder))) return;
  if (remove_empty_folders_in(*tree, folder) && !is_root) tree->remove_folder(folder);
}

}  // namespace millrace
