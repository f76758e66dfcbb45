#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/row_store.h"
#include "types/keys.h"

namespace millrace {

/// The right input of a join, in blocks whose lowest and highest keys are known. If it came in key order, a few keys
/// need only a few blocks.
class RightSide : public RowStore {
 public:
  struct Block {
    std::string lowest;
    std::string highest;
    std::int64_t first_row = 0;
    /// The memory that it takes as part of a hash table.
    std::int64_t cost = 0;
  };

  RightSide(SortKeys keys, std::int64_t memory_bytes, const Resources& resources)
      : RowStore(memory_bytes, resources), keys_(std::move(keys)) {}

  std::unique_ptr<Prepared> prepare(const Batch& batch) const override;
  FollowUp append(std::unique_ptr<Prepared> prepared) override;

  const Block& block(std::size_t index) const { return blocks_[index]; }
  std::int64_t cost() const { return cost_; }
  /// Whether the blocks' ranges of keys hardly overlap.
  bool is_ordered() const;
  /// The blocks that may hold any of the keys, in order.
  std::vector<std::size_t> blocks_for(const std::vector<std::string_view>& keys) const;

 private:
  SortKeys keys_;
  std::vector<Block> blocks_;
  std::int64_t cost_ = 0;
};

}  // namespace millrace
