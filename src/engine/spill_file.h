#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>

#include "formats/file_reader.h"
#include "formats/unnamed_file.h"

namespace millrace {

/// Batches on disk, in a file that has no name and so cannot outlive the run. Threads may share it.
class SpillFile {
 public:
  struct Block {
    std::int64_t offset = 0;
    std::int64_t size = 0;
    std::shared_ptr<arrow::Schema> schema;
  };

  explicit SpillFile(std::filesystem::path directory) : file_(std::move(directory)) {}

  Block write(const Batch& batch);
  Batch read(const Block& block) const;

 private:
  UnnamedFile file_;
  std::mutex appending_;
};

/// A reader whose morsels are `read(0)` to `read(count - 1)`.
std::unique_ptr<FileReader> numbered_morsels(std::size_t count,
                                             std::function<void(std::size_t, const BatchHandler&)> read);

}  // namespace millrace
