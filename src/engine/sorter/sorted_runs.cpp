#include "engine/sorter/sorted_runs.h"

#include <algorithm>
#include <limits>

#include "base/diagnostic.h"
#include "engine/sorter/key_order.h"

namespace millrace {

char* SortRow::write_header(char* bytes, std::int64_t size, std::int64_t key_size) {
  if (size > std::numeric_limits<std::int32_t>::max()) throw Error("too-large", "a row to sort is larger than 2 GB");
  const std::array sizes{static_cast<std::uint32_t>(size), static_cast<std::uint32_t>(key_size)};
  std::memcpy(bytes, sizes.data(), sizeof sizes);
  return bytes + header_bytes;
}

void SortedRun::describe(std::string_view sorted_rows, std::int64_t offset, std::int64_t block_bytes) {
  // Runs of alike rows would all start blocks at the same quantiles, which could not cut ranges finely.
  std::int64_t room =
      1 + static_cast<std::int64_t>(std::hash<std::string_view>()(sorted_rows.substr(0, 256)) % block_bytes);
  for (std::int64_t at = 0; at < std::ssize(sorted_rows); room = block_bytes) {
    Block& block = blocks.emplace_back(Block{std::string(SortRow(&sorted_rows[at]).key()), rows, offset + at, 0});
    for (; block.size < room && at < std::ssize(sorted_rows); ++rows) {
      const auto size = std::ssize(SortRow(&sorted_rows[at]).whole());
      block.size += size;
      at += size;
    }
  }
}

RunMerger::RunMerger(std::vector<std::shared_ptr<const SortedRun>> runs, Ties ties, std::int64_t range_bytes)
    : runs_(std::move(runs)), ties_(ties) {
  std::vector<std::pair<Place, std::int64_t>> blocks;
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    for (const SortedRun::Block& block : runs_[run]->blocks)
      blocks.emplace_back(place_of(block.first_key, run, block.first_row), block.size);
  }
  std::ranges::sort(blocks);
  std::int64_t bytes = 0;
  for (const auto& [place, size] : blocks) {
    if (bytes >= range_bytes) {
      bounds_.push_back(place);
      bytes = 0;
    }
    bytes += size;
  }
}

RunMerger::Place RunMerger::place_of(std::string_view key, std::size_t run, std::int64_t row) const {
  return ties_ == Ties::in_any_ranges ? Place{key, run, row} : Place{key, 0, 0};
}

void RunMerger::gather(std::size_t run, std::size_t range, std::vector<RawBuffer<char>>& loaded,
                       std::vector<SortRow>& rows) const {
  const SortedRun& source = *runs_[run];
  const Place* lower = range == 0 ? nullptr : &bounds_[range - 1];
  const Place* upper = range == bounds_.size() ? nullptr : &bounds_[range];
  const auto first_from = [&](const Place& bound) {
    return std::ranges::partition_point(source.blocks, [&](const SortedRun::Block& block) {
      return place_of(block.first_key, run, block.first_row) < bound;
    });
  };
  auto first = lower == nullptr ? source.blocks.begin() : first_from(*lower);
  if (first != source.blocks.begin()) --first;
  const auto end = upper == nullptr ? source.blocks.end() : first_from(*upper);
  for (auto block = first; block < end; ++block) {
    const char* at = source.file ? loaded.emplace_back().make_room(block->size) : &source.bytes[block->offset];
    if (source.file) source.file->read(block->offset, block->size, loaded.back().data());
    const char* const block_end = at + block->size;
    for (std::int64_t number = block->first_row; at < block_end; ++number) {
      const SortRow row(at);
      at += row.whole().size();
      if (block == first && lower != nullptr && place_of(row.key(), run, number) < *lower) continue;
      if (block + 1 == end && upper != nullptr && place_of(row.key(), run, number) >= *upper) return;
      rows.push_back(row);
    }
  }
}

std::vector<SortRow> RunMerger::rows_of(std::size_t range, std::vector<RawBuffer<char>>& loaded) const {
  std::vector<SortRow> gathered;
  for (std::size_t run = 0; run < runs_.size(); ++run) gather(run, range, loaded, gathered);
  std::vector<std::string_view> keys(gathered.size());
  std::ranges::transform(gathered, keys.begin(), &SortRow::key);
  std::vector<SortRow> rows;
  rows.reserve(gathered.size());
  for (const std::uint32_t position : order_of_keys(keys, ties_ == Ties::first_only))
    rows.push_back(gathered[position]);
  return rows;
}

}  // namespace millrace
