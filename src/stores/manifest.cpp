#include "stores/manifest.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <set>

#include "stores/descriptor.h"
#include "stores/folder_lock.h"
#include "stores/temporary_names.h"
#include "stores/wildcards.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

void copy_owner_and_permissions(const StagedFile& file) {
  struct stat earlier{};
  if (::stat(file.target.c_str(), &earlier) != 0) return;
  if (S_ISDIR(earlier.st_mode))
    throw file_error("write the file", file.name, make_error_code(std::errc::is_a_directory));
  // Only root may give a file away, and others only to their own groups. Some file systems have no permissions.
  const char* temporary = file.temporary.c_str();
  if (::chown(temporary, earlier.st_uid, earlier.st_gid) != 0) std::ignore = ::chown(temporary, -1, earlier.st_gid);
  ::chmod(temporary, earlier.st_mode & ACCESSPERMS);
}

/// The new files, and every folder and link on the way to them.
std::set<fs::path> paths_to_keep(const std::vector<StagedFile>& files) {
  std::set<fs::path> kept;
  for (const StagedFile& file : files) {
    for (fs::path path = fs::absolute(file.name); path.has_relative_path(); path = path.parent_path()) {
      if (!kept.insert(fs::weakly_canonical(path.parent_path()) / path.filename()).second) break;
    }
  }
  for (const StagedFile& file : files) kept.insert(file.target);
  return kept;
}

/// Never follows a link, and leaves the files of other live runs.
void clear_folder(const fs::path& folder, const std::set<fs::path>& kept) {
  sweep_temporary_files(folder);
  for (const std::string& name : names_in(folder)) {
    const fs::path path = folder / name;
    std::error_code cause;
    if (fs::is_directory(fs::symlink_status(path, cause))) clear_folder(path, kept);
    if (kept.contains(path) || is_temporary_name(name)) continue;
    fs::remove(path, cause);
    if (cause && cause != std::errc::directory_not_empty) {
      throw file_error("remove the earlier output", path, cause).note("the new output is in place");
    }
  }
}

/// The innermost folder around all that is to change.
fs::path folder_around(const Manifest& manifest) {
  std::vector<fs::path> folders;
  for (const StagedFile& file : manifest.files) folders.push_back(fs::path(file.target).parent_path());
  for (const std::string& folder : manifest.cleared_folders) folders.push_back(fs::weakly_canonical(folder));
  const auto [first, last] = std::ranges::minmax_element(folders);
  fs::path shared;
  std::for_each(first->begin(), std::ranges::mismatch(*first, *last).in1,
                [&](const fs::path& name) { shared /= name; });
  return shared;
}

void flush_folders(const std::vector<StagedFile>& files) {
  // The folders above may be new too.
  std::set<fs::path> flushed;
  for (const StagedFile& file : files) {
    fs::path folder = fs::path(file.target).parent_path();
    for (; ::access(folder.c_str(), R_OK | W_OK) == 0 && flushed.insert(folder).second; folder = folder.parent_path()) {
      flush_to_disk(folder, file.name);
    }
  }
}

/// The files that were published without waiting for the disk. Past the most, every file system is flushed.
constexpr std::size_t most_unflushed = 1000;
std::vector<StagedFile> unflushed;
std::mutex unflushed_mutex;

void note_unflushed(const std::vector<StagedFile>& files) {
  const std::scoped_lock lock(unflushed_mutex);
  std::copy_n(files.begin(), std::min(files.size(), most_unflushed - unflushed.size()), std::back_inserter(unflushed));
}

}  // namespace

void flush_published_files() {
  const std::scoped_lock lock(unflushed_mutex);
  std::vector<StagedFile> files = std::exchange(unflushed, {});
  if (files.size() == most_unflushed) return ::sync();
  std::erase_if(files, [](const StagedFile& file) { return ::access(file.target.c_str(), R_OK) != 0; });
  for (const StagedFile& file : files) flush_to_disk(file.target, file.name);
  flush_folders(files);
}

Json Manifest::to_json() const {
  Json staged = Json::array();
  for (const StagedFile& file : files) {
    staged.push_back({{"name", file.name}, {"target", file.target}, {"temporary", file.temporary}});
  }
  return {{"files", std::move(staged)}, {"cleared_folders", cleared_folders}};
}

Manifest Manifest::from_json(const Json& json) {
  Manifest manifest{.cleared_folders = json.at("cleared_folders")};
  for (const Json& file : json.at("files")) {
    manifest.files.push_back({file.at("name"), file.at("target"), file.at("temporary")});
  }
  return manifest;
}

void Manifest::publish(Durability durability, const std::function<void()>& once_safe) const {
  // Whatever can fail comes before the first rename.
  for (const StagedFile& file : files) {
    if (durability == Durability::durable) flush_to_disk(file.temporary, file.name);
    copy_owner_and_permissions(file);
  }
  // Two runs that took turns file by file would leave a mixture, or clear each other's files away.
  std::optional<FolderLock> turn;
  if (files.size() > 1 || !cleared_folders.empty()) turn.emplace(folder_around(*this));
  for (const StagedFile& file : files) {
    if (::rename(file.temporary.c_str(), file.target.c_str()) != 0) throw file_error("write the file", file.name);
  }
  durability == Durability::durable ? flush_folders(files) : note_unflushed(files);
  if (once_safe) once_safe();
  if (cleared_folders.empty()) return;
  const std::set<fs::path> kept = paths_to_keep(files);
  for (const std::string& folder : cleared_folders) clear_folder(fs::weakly_canonical(folder), kept);
}

}  // namespace millrace
