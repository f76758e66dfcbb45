#include "stores/folder.h"

#include <fmt/ranges.h>

#include <set>

#include "base/diagnostic.h"
#include "base/text.h"
#include "stores/system_error.h"
#include "stores/wildcards.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

bool is_hidden(std::string_view name) { return name.starts_with('_') || name.starts_with('.'); }

void add_files(const fs::path& root, const fs::path& relative, std::set<std::string>& files) {
  std::error_code cause;
  const fs::file_status status = fs::status(root / relative, cause);
  if (!fs::status_known(status)) throw file_error("look for the file", root / relative, cause);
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

}  // namespace millrace
