#include "stores/file.h"

#include <arrow/io/interfaces.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "base/diagnostic.h"
#include "stores/local_file.h"
#include "stores/output_file.h"
#include "stores/remote/mounts.h"
#include "stores/remote/remote_reader.h"
#include "stores/system_error.h"
#include "stores/temporary_names.h"
#include "types/batch.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

Error folder_error(const std::string& path) {
  return Error("not-a-file", "this is a folder, not a file").in_file(path);
}

RemoteEntry remote_entry(const std::string& path) {
  std::optional<RemoteEntry> entry = RemotePath(path).find();
  if (!entry) throw file_error("read the file", path, make_error_code(std::errc::no_such_file_or_directory));
  return std::move(*entry);
}

StoredFile find_remote_file(const std::string& path) {
  const RemoteEntry entry = remote_entry(path);
  if (entry.is_folder) throw folder_error(path);
  return RemotePath(path).stored(entry);
}

/// A folder that only its files imply is as old as the first of them, and as new as the last.
FileTimes remote_times(const std::string& path) {
  const RemoteEntry entry = remote_entry(path);
  FileTimes times = entry.times;
  constexpr std::chrono::system_clock::time_point unknown;
  if (!entry.is_folder || times.modified != unknown) return times;
  RemotePath(path).list(true, [&](const RemoteEntry& inner) {
    times.created = times.created == unknown ? inner.times.created : std::min(times.created, inner.times.created);
    times.modified = std::max(times.modified, inner.times.modified);
  });
  return times;
}

}  // namespace

StoredFile find_file(const std::string& path) {
  if (is_remote_path(path)) return find_remote_file(path);
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) throw file_error("read the file", path);
  if (S_ISDIR(status.st_mode)) throw folder_error(path);
  if (!S_ISREG(status.st_mode)) {
    throw Error("not-a-file", "this is a pipe or a device, not a file")
        .in_file(path)
        .hint("send it to standard input, and give `-` as the input");
  }
  return {.path = path, .name = path, .size = status.st_size, .modified = modified_time(status)};
}

FileTimes file_times(const std::string& path) {
  if (is_remote_path(path)) return remote_times(path);
  struct statx status{};
  if (::statx(AT_FDCWD, path.c_str(), 0, STATX_BTIME | STATX_MTIME, &status) != 0)
    throw file_error("look for the file", path);
  const statx_timestamp& created = (status.stx_mask & STATX_BTIME) != 0 ? status.stx_btime : status.stx_mtime;
  return {std::chrono::system_clock::from_time_t(created.tv_sec),
          std::chrono::system_clock::from_time_t(status.stx_mtime.tv_sec)};
}

std::string md5_of(const StoredFile& file) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  EVP_DigestInit(hash.get(), EVP_md5());
  const auto input = open_file(file);
  std::string piece(std::size_t{1} << 18, '\0');
  while (const std::int64_t count = checked(input->Read(std::ssize(piece), piece.data()))) {
    EVP_DigestUpdate(hash.get(), piece.data(), count);
  }
  std::string digest(EVP_MD_CTX_get_size(hash.get()), '\0');
  EVP_DigestFinal(hash.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return digest;
}

void remove_file(const StoredFile& file) {
  if (is_remote_path(file.path)) {
    const RemotePath path(file.path);
    return path.attempt("delete from", [&] { path.store().remove(path.key()); });
  }
  if (::unlink(file.path.c_str()) != 0 && errno != ENOENT) throw file_error("delete the file", file.name);
}

bool create_file_if_absent(const std::string& path, std::string_view content) {
  if (is_remote_path(path)) return RemotePath(path).create_if_absent(content);
  const fs::path folder = fs::absolute(path).parent_path();
  std::error_code cause;
  fs::create_directories(folder, cause);
  if (cause) throw file_error("make the file's folder", path, cause);
  TemporaryNames names;
  const std::string temporary = names.next(folder, path);
  const std::shared_ptr<void> removal(nullptr, [&](void* /*nothing*/) { ::unlink(temporary.c_str()); });
  Descriptor descriptor(temporary, O_WRONLY | O_CREAT | O_EXCL);
  if (!descriptor) throw file_error("write the file", path);
  OutputFile output(std::move(descriptor), path);
  check(output.Write(content));
  output.finish();
  flush_to_disk(temporary, path);
  // Unlike a rename that does not replace, a link is also atomic on network file systems.
  if (::link(temporary.c_str(), path.c_str()) != 0 &&
      (errno != EPERM || ::renameat2(AT_FDCWD, temporary.c_str(), AT_FDCWD, path.c_str(), RENAME_NOREPLACE) != 0)) {
    if (errno == EEXIST) return false;
    throw file_error("write the file", path);
  }
  flush_to_disk(folder, path);
  return true;
}

std::string canonical_path(const std::string& path) {
  return is_remote_path(path) ? RemotePath(path).canonical() : fs::weakly_canonical(fs::absolute(path)).string();
}

std::shared_ptr<arrow::io::RandomAccessFile> open_file(const StoredFile& file) {
  return is_remote_path(file.path) ? open_remote_file(file) : open_local_file(file);
}

}  // namespace millrace
