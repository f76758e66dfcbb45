#include "engine/windows/partitions.h"

#include "types/concatenate.h"

namespace millrace {

struct Partitions::PreparedBlock : Prepared {
  std::unique_ptr<Prepared> rows;
  /// The first is still to be settled against the block before.
  std::span<std::uint8_t> starts;
  /// Of the partition, and of the order.
  std::array<std::string, 2> first_keys;
  std::array<std::string, 2> last_keys;
  std::map<std::size_t, ArrayPtr> states;
};

void Partitions::Walk::step(std::int64_t row, std::uint8_t start) {
  if (start == partition) *this = {.partition_start = row};
  if (start == none) return;
  peers_start = row;
  ++dense_rank;
}

std::unique_ptr<TableWriter::Prepared> Partitions::prepare(const Batch& batch) const {
  auto block = std::make_unique<PreparedBlock>();
  const Keys parts(batch, ascending(window_.partition));
  const Keys order(batch, window_.order);
  block->first_keys = {std::string(parts[0]), std::string(order[0])};
  block->last_keys = {std::string(parts[batch.rows - 1]), std::string(order[batch.rows - 1])};
  RawBuffer<std::uint8_t> starts;
  starts.append_copies(none, batch.rows);
  for (std::int64_t row = 1; row < batch.rows; ++row) {
    if (order[row] != order[row - 1]) starts[row] = peers;
    if (parts[row] != parts[row - 1]) starts[row] = partition;
  }
  block->starts = {starts.data(), starts.end()};
  Batch marked = batch;
  marked.columns.push_back(std::make_shared<arrow::UInt8Array>(batch.rows, starts.finish()));
  block->rows = RowStore::prepare(marked);
  block->bytes = block->rows->bytes;
  const Groups whole = Groups::one(batch.rows);
  for (std::size_t index = 0; index < window_.measures.size(); ++index) {
    const Window::Measure& measure = window_.measures[index];
    if (measure.kind == Window::Measure::Kind::reduced && measure.reducer != Reducer::collect)
      block->states[index] = reduce_values(measure.reducer, batch.columns[measure.column], &whole);
  }
  return block;
}

void Partitions::end_open_blocks(std::int64_t row, std::uint8_t start) {
  for (; start != none && first_in_peers_ < blocks_.size(); ++first_in_peers_) blocks_[first_in_peers_].peers_end = row;
  for (; start == partition && first_in_partition_ < blocks_.size(); ++first_in_partition_)
    blocks_[first_in_partition_].partition_end = row;
}

FollowUp Partitions::append(std::unique_ptr<Prepared> prepared) {
  auto& block = static_cast<PreparedBlock&>(*prepared);
  if (block.first_keys[1] != last_keys_[1]) block.starts[0] = peers;
  if (block.first_keys[0] != last_keys_[0] || blocks_.empty()) block.starts[0] = partition;
  last_keys_ = std::move(block.last_keys);
  const Walk before = walk_;
  std::int64_t row = rows();
  for (const std::uint8_t start : block.starts) {
    end_open_blocks(row, start);
    walk_.step(row++, start);
  }
  blocks_.push_back({{rows(), row}, before});
  for (auto& [measure, state] : block.states) state_pieces_[measure].push_back(std::move(state));
  return RowStore::append(std::move(block.rows));
}

void Partitions::finish() {
  end_open_blocks(rows(), partition);
  block_states_.resize(window_.measures.size());
  for (auto& [measure, pieces] : std::exchange(state_pieces_, {}))
    block_states_[measure] = concatenate(std::move(pieces));
}

std::size_t Partitions::block_of(std::int64_t row) const {
  return std::ranges::upper_bound(blocks_, row, {}, [](const Block& block) { return block.rows.end; }) -
         blocks_.begin();
}

Partitions::Places Partitions::places_in(std::size_t block, const Batch& rows) const {
  auto [stretch, walk, partition_end, peers_end] = blocks_[block];
  const auto* starts = rows.columns.back()->data()->GetValues<std::uint8_t>(1);
  Places places{stretch.begin, std::vector<Stretch>(rows.rows), std::vector<Stretch>(rows.rows),
                std::vector<std::int64_t>(rows.rows)};
  for (std::int64_t row = 0; row < rows.rows; ++row) {
    walk.step(stretch.begin + row, starts[row]);
    places.partition[row].begin = walk.partition_start;
    places.peers[row].begin = walk.peers_start;
    places.dense_rank[row] = walk.dense_rank;
  }
  for (std::int64_t row = rows.rows - 1; row >= 0; --row) {
    places.partition[row].end = partition_end;
    places.peers[row].end = peers_end;
    if (starts[row] != none) peers_end = stretch.begin + row;
    if (starts[row] == partition) partition_end = stretch.begin + row;
  }
  return places;
}

Batch BlockCache::operator[](std::size_t block) {
  constexpr std::size_t most_blocks = 6;
  if (const auto found = read_.find(block); found != read_.end()) return found->second;
  if (read_.size() == most_blocks) read_.clear();
  return read_[block] = partitions_.read(block);
}

}  // namespace millrace
