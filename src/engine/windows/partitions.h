#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "engine/row_store.h"
#include "engine/windows/window.h"

namespace millrace {

/// The rows of a window in blocks, with enough known of each to work on it without reading the others.
class Partitions : public RowStore {
 public:
  /// Where each row of one block lies. Rows are counted from the start of the input.
  struct Places {
    std::int64_t first_row = 0;
    std::vector<Stretch> partition;
    std::vector<Stretch> peers;
    std::vector<std::int64_t> dense_rank;
  };

  Partitions(const Window& window, const Resources& resources)
      : RowStore(resources.memory_bytes / 2, resources), window_(window) {}

  std::unique_ptr<Prepared> prepare(const Batch& batch) const override;
  FollowUp append(std::unique_ptr<Prepared> prepared) override;
  void finish() override;

  Stretch rows_of(std::size_t block) const { return blocks_[block].rows; }
  std::size_t block_of(std::int64_t row) const;
  /// `rows` is the block as it was read. Its last column is ours, and says where partitions and peers start.
  Places places_in(std::size_t block, const Batch& rows) const;
  /// A measure's state for each whole block; nothing for one whose states would be as large as the rows.
  const ArrayPtr& block_states(std::size_t measure) const { return block_states_[measure]; }

 private:
  /// What starts at a row. A partition starts a set of peers too.
  enum Start : std::uint8_t { none, peers, partition };
  struct PreparedBlock;

  /// The partition and the set of peers that are open, as a walk through the rows goes on.
  struct Walk {
    std::int64_t partition_start = 0;
    std::int64_t peers_start = 0;
    std::int64_t dense_rank = 0;

    void step(std::int64_t row, std::uint8_t start);
  };
  struct Block {
    Stretch rows;
    Walk before;
    /// The first start of each kind after the block.
    std::int64_t partition_end = 0;
    std::int64_t peers_end = 0;
  };

  void end_open_blocks(std::int64_t row, std::uint8_t start);

  const Window& window_;
  std::vector<Block> blocks_;
  Walk walk_;
  std::size_t first_in_partition_ = 0;
  std::size_t first_in_peers_ = 0;
  std::array<std::string, 2> last_keys_;
  std::map<std::size_t, std::vector<ArrayPtr>> state_pieces_;
  std::vector<ArrayPtr> block_states_;
};

/// The blocks that one thread has read for one block's results.
class BlockCache {
 public:
  explicit BlockCache(const Partitions& partitions) : partitions_(partitions) {}

  Batch operator[](std::size_t block);

 private:
  const Partitions& partitions_;
  std::map<std::size_t, Batch> read_;
};

}  // namespace millrace
