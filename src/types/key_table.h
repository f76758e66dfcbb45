#pragma once

#include <cstdint>
#include <vector>

#include "types/keys.h"

namespace millrace {

class HashedKeys : public Keys {
 public:
  explicit HashedKeys(Keys keys);

  std::uint32_t hash(std::int64_t row) const { return hashes_[row]; }
  /// `rows` are in ascending order.
  void keep_only(Rows rows);

 private:
  std::vector<std::uint32_t> hashes_;
};

/// Numbers distinct keys from 0, as they are first seen.
class KeyTable {
 public:
  static constexpr std::int32_t absent = -1;
  static constexpr std::int32_t most_keys = 1 << 29;

  KeyTable();

  std::int32_t size() const { return static_cast<std::int32_t>(ends_.size()) - 1; }
  std::int64_t bytes() const;

  /// The number of each key.
  std::vector<std::int32_t> add(const HashedKeys& keys);
  std::vector<std::int32_t> find(const HashedKeys& keys) const;

 private:
  struct Slot {
    std::uint32_t hash;
    std::int32_t number;
  };

  void make_room(std::int64_t keys);
  /// The slot that holds the key, or the free one where it would go.
  std::int64_t slot_of(const HashedKeys& keys, std::int32_t row) const;

  RawBuffer<Slot> slots_;
  /// The top bits of a hash choose its slot, so growing keeps slots in order.
  int shift_ = 32;
  RawBuffer<std::int64_t> ends_;
  RawBuffer<char> keys_;
};

/// The rows of each group, in order.
class GroupRows {
 public:
  explicit GroupRows(const Groups& groups);

  /// None for `KeyTable::absent`.
  Rows operator[](std::int32_t group) const {
    return Rows(rows_).subspan(starts_[group + 1], starts_[group + 2] - starts_[group + 1]);
  }

 private:
  std::vector<std::int32_t> starts_;
  std::vector<std::int32_t> rows_;
};

}  // namespace millrace
