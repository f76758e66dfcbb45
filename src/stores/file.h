#pragma once

#include <arrow/io/type_fwd.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

namespace millrace {

/// A file that a store has listed.
struct StoredFile {
  std::string path;  ///< Where the store finds it.
  std::string name;  ///< What messages call it.
  std::int64_t size = 0;
  std::chrono::system_clock::time_point modified;
};

/// Fails, naming the file, if it is missing or is not a file.
StoredFile find_file(const std::string& path);

/// Of a file or a folder. Where the file system keeps no time of creation, it is that of the last change.
struct FileTimes {
  std::chrono::system_clock::time_point created;
  std::chrono::system_clock::time_point modified;
};
FileTimes file_times(const std::string& path);

/// Sixteen bytes.
std::string md5_of(const StoredFile& file);

/// It is no fault if the file has already gone.
void remove_file(const StoredFile& file);

/// Threads may share the result through `ReadAt`.
std::shared_ptr<arrow::io::RandomAccessFile> open_file(const StoredFile& file);

}  // namespace millrace
