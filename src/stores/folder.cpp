#include "stores/folder.h"

#include <fmt/ranges.h>

#include <set>

#include "base/diagnostic.h"
#include "base/text.h"
#include "stores/system_error.h"
#include "stores/temporary_names.h"
#include "stores/wildcards.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

bool is_hidden(std::string_view name) { return name.starts_with('_') || name.starts_with('.'); }

fs::file_status status_of(const fs::path& path) {
  std::error_code cause;
  const fs::file_status status = fs::status(path, cause);
  if (!fs::status_known(status)) throw file_error("look for the file", path, cause);
  return status;
}

void add_files(const fs::path& root, const fs::path& relative, std::set<std::string>& files) {
  std::error_code cause;
  const fs::file_status status = status_of(root / relative);
  if (!fs::is_directory(status)) {
    if (fs::exists(status)) files.insert(relative);
    return;
  }
  for (const std::string& name : names_in(root / relative)) {
    if (!is_hidden(name) && !fs::is_directory(root / relative / name, cause)) files.insert(relative / name);
  }
}

std::vector<ListedFile> listed(const fs::path& root, const std::set<std::string>& paths) {
  std::vector<ListedFile> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) files.push_back({find_file(root / path), path});
  return files;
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
  return path.empty() ? root_ : root_ / path;
}

std::vector<ListedFile> Folder::list(std::string_view relative) const {
  std::set<std::string> files;
  add_files(root_, normalize_store_path(relative), files);
  return listed(root_, files);
}

std::vector<ListedFile> Folder::match(std::span<const std::string> patterns) const {
  std::set<std::string> files;
  for (const std::string& pattern : patterns) {
    for (const std::string& alternative : expand_alternatives(pattern)) {
      for (const std::string& path : match_paths(root_, normalize_store_path(alternative), is_hidden)) {
        add_files(root_, path, files);
      }
    }
  }
  return listed(root_, files);
}

bool Folder::is_file(std::string_view relative) const { return fs::is_regular_file(status_of(resolve(relative))); }
bool Folder::is_folder(std::string_view relative) const { return fs::is_directory(status_of(resolve(relative))); }

std::vector<std::string> Folder::names(std::string_view relative) const {
  std::vector<std::string> names = names_in(resolve(relative));
  std::erase_if(names, is_temporary_name);
  return names;
}

std::vector<ListedFile> Folder::all_files(std::string_view relative, bool at_any_depth) const {
  const std::string folder = normalize_store_path(relative);
  std::set<std::string> files;
  for (const std::string& path : match_paths(resolve(folder), at_any_depth ? "**/*" : "*", is_temporary_name)) {
    if (is_file(join_path(folder, path))) files.insert(join_path(folder, path));
  }
  return listed(root_, files);
}

void Folder::remove_empty_folders(std::string_view relative) const {
  const std::string folder = normalize_store_path(relative);
  if (!fs::is_directory(fs::symlink_status(resolve(folder))) && !folder.empty()) return;
  for (const std::string& name : names(folder)) remove_empty_folders(join_path(folder, name));
  if (!folder.empty()) ::rmdir(resolve(folder).c_str());
}

}  // namespace millrace
