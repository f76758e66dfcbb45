#include "engine/joining/right_side.h"

#include <algorithm>

#include "engine/sorter/key_order.h"

namespace millrace {
namespace {

struct PreparedBlock : TableWriter::Prepared {
  std::unique_ptr<Prepared> rows;
  RightSide::Block block;
};

}  // namespace

std::unique_ptr<TableWriter::Prepared> RightSide::prepare(const Batch& batch) const {
  auto prepared = std::make_unique<PreparedBlock>();
  prepared->rows = RowStore::prepare(batch);
  prepared->bytes = prepared->rows->bytes;
  const Keys keys(batch, keys_);
  const auto [lowest, highest] = std::ranges::minmax(keys.each());
  // The rows are copied once, and each has a key, a slot and a place in a list.
  constexpr std::int64_t row_overhead = 48;
  const std::int64_t cost = (2 * prepared->bytes) + keys.bytes() + (row_overhead * batch.rows);
  prepared->block = {.lowest = std::string(lowest), .highest = std::string(highest), .cost = cost};
  return prepared;
}

FollowUp RightSide::append(std::unique_ptr<Prepared> prepared) {
  auto& own = static_cast<PreparedBlock&>(*prepared);
  own.block.first_row = rows();
  cost_ += own.block.cost;
  blocks_.push_back(std::move(own.block));
  return RowStore::append(std::move(own.rows));
}

bool RightSide::is_ordered() const {
  std::vector<std::string_view> starts(blocks_.size());
  std::ranges::transform(blocks_, starts.begin(), [](const Block& block) { return std::string_view(block.lowest); });
  std::ranges::sort(starts);
  std::int64_t overlaps = 0;
  for (const Block& block : blocks_) {
    const auto first_inside = std::ranges::upper_bound(starts, std::string_view(block.lowest));
    overlaps += std::lower_bound(first_inside, starts.end(), block.highest) - first_inside;
  }
  // Nulls at the other end, or a second key that runs the other way, add an overlap or two for each block.
  return overlaps <= 4 * std::ssize(blocks_);
}

std::vector<std::size_t> RightSide::blocks_for(const std::vector<std::string_view>& keys) const {
  const std::vector<std::uint32_t> order = order_of_keys(keys, true);
  const auto key_at = [&](std::uint32_t position) { return keys[position]; };
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < blocks_.size() && !keys.empty(); ++index) {
    const Block& block = blocks_[index];
    if (block.highest < keys[order.front()] || block.lowest > keys[order.back()]) continue;
    if (key_at(*std::ranges::lower_bound(order, std::string_view(block.lowest), {}, key_at)) <= block.highest)
      found.push_back(index);
  }
  return found;
}

}  // namespace millrace
