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

  explicit KeyTable(std::int64_t expected_keys = 0) { make_room(std::max<std::int64_t>(expected_keys, 16)); }

  std::int32_t size() const { return static_cast<std::int32_t>(stored_.size()); }
  std::int64_t bytes() const;

  /// The number of each key.
  std::vector<std::int32_t> add(const HashedKeys& keys);
  std::vector<std::int32_t> find(const HashedKeys& keys) const;

 private:
  struct Slot {
    std::uint32_t hash;
    std::int32_t number;
  };

  /// The bytes of a short key; or where a long one is in `long_keys_`.
  struct Stored {
    std::int64_t offset;
    std::uint64_t size;
  };

  void make_room(std::int64_t keys);
  bool is_stored_as(std::string_view key, const Stored& stored) const;
  /// The slot that holds the key, or the free one where it would go.
  std::int64_t slot_of(const HashedKeys& keys, std::int32_t row) const;

  RawBuffer<Slot> slots_;
  /// The top bits of a hash choose its slot, so growing keeps slots in order.
  int shift_ = 32;
  RawBuffer<Stored> stored_;
  RawBuffer<char> long_keys_;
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
