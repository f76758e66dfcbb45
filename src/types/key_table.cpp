#include "types/key_table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "types/number_types.h"

namespace millrace {
namespace {

/// Far enough ahead for a slot to arrive from memory.
constexpr std::int32_t lookahead = 16;

/// A short key leaves the last byte of its place zero, and a long one does not.
constexpr std::size_t short_key_bytes = 15;
constexpr std::uint64_t long_key_mark = std::uint64_t{1} << 63;

/// Up to 16 bytes of a key, with zeros past its end.
[[gnu::always_inline]] inline UInt128 block_at(const char* bytes, std::size_t count) {
  static constexpr auto masks = [] {
    std::array<UInt128, sizeof(UInt128) + 1> all{};
    for (std::size_t bytes = 1; bytes < all.size(); ++bytes) all[bytes] = (all[bytes - 1] << 8) | 0xff;
    return all;
  }();
  UInt128 block = 0;
  std::memcpy(&block, bytes, sizeof block);
  return block & masks[std::min(count, sizeof block)];
}

std::uint64_t folded_product(std::uint64_t left, std::uint64_t right) {
  const UInt128 product = UInt128{left} * right;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

std::uint32_t hash_of(std::string_view key) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  constexpr std::uint64_t pi = 0x243f6a8885a308d3;
  std::uint64_t hash = pi;
  for (std::size_t at = 0; at < key.size(); at += sizeof(UInt128)) {
    const UInt128 block = block_at(key.data() + at, key.size() - at);
    hash = folded_product(static_cast<std::uint64_t>(block) ^ golden_ratio,
                          static_cast<std::uint64_t>(block >> 64) ^ hash);
  }
  return static_cast<std::uint32_t>(folded_product(hash, golden_ratio));
}

}  // namespace

HashedKeys::HashedKeys(Keys keys) : Keys(std::move(keys)), hashes_(each_.size()) {
  std::ranges::transform(each_, hashes_.begin(), hash_of);
}

void HashedKeys::keep_only(Rows rows) {
  for (std::size_t kept = 0; const std::int32_t row : rows) {
    each_[kept] = each_[row];
    hashes_[kept++] = hashes_[row];
  }
  each_.resize(rows.size());
  hashes_.resize(rows.size());
}

std::int64_t KeyTable::bytes() const {
  return (slots_.size() * std::int64_t{sizeof(Slot)}) + (stored_.size() * std::int64_t{sizeof(Stored)}) +
         long_keys_.size();
}

void KeyTable::make_room(std::int64_t keys) {
  while (2 * keys > std::int64_t{1} << (32 - shift_)) --shift_;
  RawBuffer<Slot> larger;
  larger.append_copies({0, absent}, std::int64_t{1} << (32 - shift_));
  for (const Slot& slot : std::span(slots_.data(), slots_.size())) {
    if (slot.number == absent) continue;
    std::int64_t at = slot.hash >> shift_;
    while (larger[at].number != absent) at = (at + 1) & (larger.size() - 1);
    larger[at] = slot;
  }
  slots_ = std::move(larger);
}

[[gnu::always_inline]] inline bool KeyTable::is_stored_as(std::string_view key, const Stored& stored) const {
  // No key is the start of another, so short ones that match need no length.
  if (key.size() <= short_key_bytes) return std::bit_cast<UInt128>(stored) == block_at(key.data(), key.size());
  return stored.size == (key.size() | long_key_mark) && key == std::string_view(&long_keys_[stored.offset], key.size());
}

[[gnu::always_inline]] inline std::int64_t KeyTable::slot_of(const HashedKeys& keys, std::int32_t row) const {
  // A slot is fetched first, and once it has come, the key that it points to.
  if (row + (2 * lookahead) < keys.size()) {
    __builtin_prefetch(&slots_[keys.hash(row + (2 * lookahead)) >> shift_]);
    __builtin_prefetch(stored_.data() + std::max(slots_[keys.hash(row + lookahead) >> shift_].number, 0));
  }
  const std::uint32_t hash = keys.hash(row);
  for (std::int64_t at = hash >> shift_;; at = (at + 1) & (slots_.size() - 1)) {
    const Slot slot = slots_[at];
    if (slot.number == absent || (slot.hash == hash && is_stored_as(keys[row], stored_[slot.number]))) return at;
  }
}

std::vector<std::int32_t> KeyTable::add(const HashedKeys& keys) {
  std::vector<std::int32_t> numbers(keys.size());
  for (std::int32_t row = 0; row < keys.size(); ++row) {
    Slot& slot = slots_[slot_of(keys, row)];
    if (slot.number != absent) {
      numbers[row] = slot.number;
      continue;
    }
    slot = {keys.hash(row), numbers[row] = size()};
    if (const std::string_view key = keys[row]; key.size() <= short_key_bytes) {
      stored_.push_back(std::bit_cast<Stored>(block_at(key.data(), key.size())));
    } else {
      stored_.push_back({long_keys_.size(), key.size() | long_key_mark});
      copy_padded(long_keys_.make_room(std::ssize(key)), key.data(), key.size());
      long_keys_.advance(std::ssize(key));
    }
    if (2 * stored_.size() > slots_.size()) make_room(size());
  }
  return numbers;
}

std::vector<std::int32_t> KeyTable::find(const HashedKeys& keys) const {
  std::vector<std::int32_t> numbers(keys.size());
  for (std::int32_t row = 0; row < keys.size(); ++row) numbers[row] = slots_[slot_of(keys, row)].number;
  return numbers;
}

GroupRows::GroupRows(const Groups& groups) : starts_(groups.count + 3), rows_(groups.of_row.size()) {
  for (const std::int32_t group : groups.of_row) ++starts_[group + 3];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::int32_t row = 0; const std::int32_t group : groups.of_row) rows_[starts_[group + 2]++] = row++;
}

}  // namespace millrace
