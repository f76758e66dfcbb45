#include "stores/source_cleanup.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "stores/descriptor.h"
#include "stores/temporary_names.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

bool has_same_content(const StoredFile& file, const std::string& other) {
  std::error_code cause;
  if (static_cast<std::int64_t>(fs::file_size(other, cause)) != file.size || cause) return false;
  std::ifstream left(file.path, std::ios::binary);
  std::ifstream right(other, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  return left && right && std::equal(Bytes(left), Bytes(), Bytes(right), Bytes());
}

bool is_taken(const std::string& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

Error move_clash(const StoredFile& file, const std::string& destination) {
  return Error("move-clash", "moving the file to `{}` would overwrite a different file", destination)
      .in_file(file.name)
      .hint("rename one of the two, or move each run's files to a folder of its own");
}

/// False, with `errno` set, on failure.
bool rename_without_replacing(const std::string& from, const std::string& to) {
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
  // Network file systems lack the flag.
  return errno == EINVAL && !is_taken(to) && ::rename(from.c_str(), to.c_str()) == 0;
}

void move_to_another_disk(const StoredFile& file, const fs::path& destination) {
  TemporaryNames names;
  const fs::path copy = names.next(destination.parent_path(), destination);
  std::error_code cause;
  if (fs::copy_file(file.path, copy, cause)) {
    flush_to_disk(copy, destination);
    if (!rename_without_replacing(copy, destination)) cause = last_system_error();
  }
  if (cause) {
    ::unlink(copy.c_str());
    throw file_error(fmt::format("move the file to `{}`", destination.string()), file.name, cause);
  }
  flush_to_disk(destination.parent_path(), destination);
  remove_file(file);
}

void move_file(const StoredFile& file, const std::string& destination) {
  std::error_code cause;
  if (is_taken(destination)) {
    if (!has_same_content(file, destination)) throw move_clash(file, destination);
    // The destination may be this very file, or a link to it.
    if (fs::canonical(file.path, cause) != fs::canonical(destination, cause)) remove_file(file);
    return;
  }
  fs::create_directories(fs::absolute(destination).parent_path(), cause);
  if (cause) throw file_error("make the file's folder", destination, cause);
  if (rename_without_replacing(file.path, destination)) return;
  cause = last_system_error();
  if (cause != std::errc::cross_device_link) {
    throw file_error(fmt::format("move the file to `{}`", destination), file.name, cause);
  }
  move_to_another_disk(file, fs::absolute(destination));
}

}  // namespace

void SourceCleanup::move(const StoredFile& file, const std::string& destination) {
  const auto planned = actions_.find(file.path);
  if (planned != actions_.end() && planned->second.destination) {
    if (planned->second.destination == destination) return;
    throw Error("move-clash", "two sources move the file to different places").in_file(file.name);
  }
  if (!destinations_.insert(destination).second || (is_taken(destination) && !has_same_content(file, destination))) {
    throw move_clash(file, destination);
  }
  actions_.insert_or_assign(file.path, Action{file, destination});
}

void SourceCleanup::remove(const StoredFile& file) { actions_.try_emplace(file.path, Action{file, std::nullopt}); }

void SourceCleanup::spare(const std::string& name) {
  std::erase_if(actions_, [&](const auto& entry) { return (name + "/").starts_with(entry.second.file.name + "/"); });
}

void SourceCleanup::check_against(const Manifest& manifest) const {
  std::set<fs::path> targets;
  for (const StagedFile& file : manifest.files) targets.insert(file.target);
  for (const auto& [path, action] : actions_) {
    if (!action.destination) continue;
    const std::string destination = fs::weakly_canonical(*action.destination);
    const bool is_cleared = std::ranges::any_of(manifest.cleared_folders, [&](const std::string& folder) {
      return destination.starts_with((fs::weakly_canonical(folder) / "").string());
    });
    if (!is_cleared && !targets.contains(destination) && !targets.contains(fs::weakly_canonical(path))) continue;
    throw Error("move-clash", "the file is to be kept as `{}`, but a sink would replace or remove it",
                *action.destination)
        .in_file(action.file.name)
        .hint("write to another folder");
  }
}

std::vector<Diagnostic> SourceCleanup::apply() const {
  std::vector<Diagnostic> warnings;
  for (const auto& [path, action] : actions_) {
    if (!is_taken(path)) continue;  // A sink that clears its folder may have removed it.
    const StoredFile now = find_file(path);
    if (now.size != action.file.size || now.modified != action.file.modified) {
      warnings.push_back(Error("source-changed", "the file changed during the run, so it was left where it is")
                             .in_file(action.file.name)
                             .as_warning());
    } else if (action.destination) {
      move_file(action.file, *action.destination);
    } else {
      remove_file(action.file);
    }
  }
  return warnings;
}

}  // namespace millrace
