#include "stores/file.h"

#include <arrow/io/file.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/diagnostic.h"
#include "stores/system_error.h"
#include "types/batch.h"

namespace millrace {

StoredFile find_file(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) throw file_error("read the file", path);
  if (S_ISDIR(status.st_mode)) throw Error("not-a-file", "this is a folder, not a file").in_file(path);
  if (!S_ISREG(status.st_mode)) {
    throw Error("not-a-file", "this is a pipe or a device, not a file")
        .in_file(path)
        .hint("send it to standard input, and give `-` as the input");
  }
  const auto modified = std::chrono::seconds(status.st_mtim.tv_sec) + std::chrono::nanoseconds(status.st_mtim.tv_nsec);
  return {
      .path = path, .name = path, .size = status.st_size, .modified = std::chrono::system_clock::time_point(modified)};
}

FileTimes file_times(const std::string& path) {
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
  if (::unlink(file.path.c_str()) != 0 && errno != ENOENT) throw file_error("delete the file", file.name);
}

std::shared_ptr<arrow::io::RandomAccessFile> open_file(const StoredFile& file) {
  const int descriptor = ::open(file.path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw file_error("read the file", file.name);
  auto opened = arrow::io::ReadableFile::Open(descriptor);
  if (!opened.ok())
    throw Error("file-access", "cannot read the file: {}", opened.status().message()).in_file(file.name);
  return *opened;
}

}  // namespace millrace
