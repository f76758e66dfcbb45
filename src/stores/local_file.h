#pragma once

#include <sys/stat.h>

#include "base/diagnostic.h"
#include "stores/file.h"

namespace millrace {

std::chrono::system_clock::time_point modified_time(const struct stat& status);

Error file_changed();

/// A read fails unless the file is still as it was listed, so two versions are never mixed.
std::shared_ptr<arrow::io::RandomAccessFile> open_local_file(const StoredFile& listed);

}  // namespace millrace
