#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "stores/unnamed_file.h"
#include "types/batch.h"

/// What tasks send each other and the driver.
namespace millrace {

/// Starts every block. Blocks arrive in any order, and sorting by label puts a channel's rows back in theirs.
struct BlockLabel {
  static constexpr std::int32_t reports = -1;
  /// Sent in place of rows by a task that failed.
  static constexpr std::int32_t failures = -2;

  std::int32_t channel = 0;
  std::int32_t task = 0;
  std::int32_t sequence = 0;

  static BlockLabel of(std::string_view block);
  auto operator<=>(const BlockLabel&) const = default;
};

/// The partition of blocks that are for the driver.
constexpr int to_driver = -1;

/// Unlike JSON text, this keeps bytes that are not UTF-8.
std::string packed(const Json& value);
Json unpacked(std::string_view bytes);

std::string block_of(BlockLabel label, const Json& value);
Json value_in(std::string_view block);

/// The columns' types, then the rows as Arrow IPC.
std::string block_of(BlockLabel label, const Batch& rows);
Batch rows_in_block(std::string block);
/// To read a block into. Loops over its text may then read past its end.
std::string room_for_block(std::int64_t size);

/// Blocks that wait on disk, so that a task's memory does not grow with what it receives or sends.
class BlockSpool {
 public:
  struct Entry {
    BlockLabel label;
    int partition;
    std::int64_t offset;
    std::int64_t size;
  };

  explicit BlockSpool(std::filesystem::path directory) : file_(std::move(directory)) {}

  void add(std::string_view block, int partition = 0);
  const std::vector<Entry>& entries() const { return entries_; }
  /// In their order.
  std::vector<Entry> entries_of(std::int32_t channel) const;
  std::string read(const Entry& entry) const;
  std::int64_t bytes() const { return file_.size(); }
  void clear() { entries_.clear(); }

 private:
  UnnamedFile file_;
  std::vector<Entry> entries_;
};

}  // namespace millrace
