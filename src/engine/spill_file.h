#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>

#include "stores/unnamed_file.h"
#include "types/batch.h"

namespace millrace {

/// Batches on disk, in a file that has no name and so cannot outlive the run. Threads may share it.
class SpillFile {
 public:
  struct Block {
    std::int64_t offset = 0;
    std::int64_t size = 0;
    std::vector<TypePtr> types;
  };

  explicit SpillFile(std::filesystem::path directory) : file_(std::move(directory)) {}

  Block write(const Batch& batch);
  Batch read(const Block& block) const;

 private:
  UnnamedFile file_;
  std::mutex appending_;
};

}  // namespace millrace
