#include "stores/file.h"

#include <arrow/io/file.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/diagnostic.h"
#include "stores/system_error.h"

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

std::shared_ptr<arrow::io::RandomAccessFile> open_file(const StoredFile& file) {
  const int descriptor = ::open(file.path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw file_error("read the file", file.name);
  auto opened = arrow::io::ReadableFile::Open(descriptor);
  if (!opened.ok())
    throw Error("file-access", "cannot read the file: {}", opened.status().message()).in_file(file.name);
  return *opened;
}

}  // namespace millrace
