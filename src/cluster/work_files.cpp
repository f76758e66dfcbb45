#include "cluster/work_files.h"

#include <sys/stat.h>

#include "stores/file_tree.h"
#include "stores/folder.h"
#include "stores/remote/mounts.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

std::string private_folder(const Resources& resources) {
  const fs::path folder = resources.work_directory / fmt::format("millrace-{}", ::geteuid());
  if (::mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) throw file_error("make the work folder", folder);
  struct stat status{};
  if (::lstat(folder.c_str(), &status) != 0 || status.st_uid != ::geteuid() || status.st_mode != (S_IFDIR | S_IRWXU))
    throw Error("file-access", "the work folder is open to others").in_file(folder).hint("remove it, or set TMPDIR");
  return folder;
}

/// A run that fails is to leave no folder behind.
fs::path nearest_existing(const std::string& folder) {
  fs::path path = fs::absolute(folder.empty() ? "." : folder);
  std::error_code ignored;
  while (!fs::is_directory(path, ignored)) path = path.parent_path();
  return path;
}

}  // namespace

WorkFiles::~WorkFiles() {
  for (const auto& [folder, start] : prefixes_) {
    try {
      for (const std::string& name : FileTree::holding(folder)->names(folder)) {
        if (name.starts_with(start)) remove_file({.path = join_path(folder, name), .name = name});
      }
      if (!is_remote_path(folder)) sweep_temporary_files(folder);  // What killed tasks were still writing.
    } catch (const std::exception&) {
      continue;  // Litter does no harm, and the run's own result matters more.
    }
  }
}

std::string WorkFiles::new_prefix(const std::optional<std::string>& output_folder) {
  const std::string chosen = mount_url(variable_or_empty("MILLRACE_SPARK_WORK"));
  std::string folder = !chosen.empty() ? chosen : output_folder ? *output_folder : private_folder(resources_);
  std::string start = TemporaryNames::new_prefix();
  if (!is_remote_path(folder)) {
    if (!chosen.empty()) fs::create_directories(folder);
    folder = nearest_existing(folder);
    start = names_.next(folder, folder).filename().string() + ".";
  }
  prefixes_.emplace(folder, start);
  return join_path(folder, start);
}

}  // namespace millrace
