#include "cluster/blocks.h"

#include <algorithm>
#include <cstring>

#include "engine/batch_bytes.h"
#include "transforms/project.h"
#include "types/raw_buffer.h"

namespace millrace {
namespace {

/// Arrow reads values in place, and some are 16 bytes wide.
constexpr std::size_t alignment = 16;
static_assert(sizeof(BlockLabel) + sizeof(std::uint32_t) == alignment);

template <class Value>
void append_bytes(std::string& block, const Value& value) {
  block.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Where the value ends.
std::size_t value_end(std::string_view block) {
  std::uint32_t size = 0;
  std::memcpy(&size, block.data() + sizeof(BlockLabel), sizeof size);
  return alignment + size;
}

std::size_t aligned(std::size_t offset) { return (offset + alignment - 1) / alignment * alignment; }

}  // namespace

BlockLabel BlockLabel::of(std::string_view block) {
  BlockLabel label;
  std::memcpy(&label, block.data(), sizeof label);
  return label;
}

std::string packed(const Json& value) {
  std::string bytes;
  Json::to_cbor(value, bytes);
  return bytes;
}

Json unpacked(std::string_view bytes) { return Json::from_cbor(bytes); }

std::string block_of(BlockLabel label, const Json& value) {
  const std::string bytes = packed(value);
  std::string block;
  append_bytes(block, label);
  append_bytes(block, static_cast<std::uint32_t>(bytes.size()));
  return block + bytes;
}

Json value_in(std::string_view block) { return unpacked(block.substr(0, value_end(block)).substr(alignment)); }

std::string block_of(BlockLabel label, const Batch& rows) {
  std::string block = block_of(label, types_to_json(types_of(rows)));
  block.resize(aligned(block.size()));
  append_batch(rows, block);
  return block;
}

Batch rows_in_block(std::string block) {
  const std::vector<TypePtr> types = types_from_json(value_in(block));
  const auto start = static_cast<std::int64_t>(aligned(value_end(block)));
  return read_batch(types, arrow::SliceBuffer(arrow::Buffer::FromString(std::move(block)), start));
}

std::string room_for_block(std::int64_t size) {
  std::string block;
  block.reserve(size + buffer_padding);
  block.resize(size);
  return block;
}

void BlockSpool::add(std::string_view block, int partition) {
  entries_.push_back({BlockLabel::of(block), partition, file_.size(), std::ssize(block)});
  file_.append(block);
}

std::vector<BlockSpool::Entry> BlockSpool::entries_of(std::int32_t channel) const {
  std::vector<Entry> found;
  std::ranges::copy_if(entries_, std::back_inserter(found),
                       [&](const Entry& entry) { return entry.label.channel == channel; });
  std::ranges::sort(found, {}, &Entry::label);
  return found;
}

std::string BlockSpool::read(const Entry& entry) const {
  std::string block = room_for_block(entry.size);
  file_.read(entry.offset, entry.size, block.data());
  return block;
}

}  // namespace millrace
