#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "types/raw_buffer.h"

namespace millrace::parquet_pages {

/// The first 16 bytes of a value, filled up with zeros. They must be readable, however short the value is.
struct Prefix {
  std::uint64_t first = 0;
  std::uint64_t second = 0;

  static Prefix of(std::string_view value) {
    static constexpr std::array<std::uint64_t, 4> masks = {~std::uint64_t{0}, ~std::uint64_t{0}, 0, 0};
    const char* mask = reinterpret_cast<const char*>(masks.data()) + 16 - std::min<std::size_t>(value.size(), 16);
    return {word_at(value.data()) & word_at(mask), word_at(value.data() + 8) & word_at(mask + 8)};
  }

  static std::uint64_t word_at(const char* bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }
};

/// Values end to end, each with 32 readable bytes at its start.
class ValueList {
 public:
  ValueList() { offsets_.push_back(0); }

  std::int64_t size() const { return offsets_.size() - 1; }
  std::int64_t bytes() const { return bytes_.size(); }
  std::string_view operator[](std::int64_t index) const {
    return {bytes_.data() + offsets_[index], bytes_.data() + offsets_[index + 1]};
  }

  void add(std::string_view value) {
    copy_padded(bytes_.make_room(std::ssize(value)), value.data(), value.size());
    bytes_.advance(std::ssize(value));
    offsets_.push_back(static_cast<std::int32_t>(bytes_.size()));
  }

 private:
  RawBuffer<char> bytes_;
  RawBuffer<std::int32_t> offsets_;
};

/// Numbers the distinct values of a column, as bytes, in the order that they first come.
class Dictionary {
 public:
  Dictionary() { rebuild(first_slot_bits); }

  /// `value` has 32 readable bytes at its start.
  [[gnu::always_inline]] std::uint32_t code_of(std::string_view value) {
    const Prefix prefix = Prefix::of(value);
    for (std::uint64_t index = hash_of(value, prefix) >> shift_;; index = (index + 1) & last_slot_) {
      const std::uint32_t slot = slots_[static_cast<std::int64_t>(index)];
      if (slot == empty) return add(value, prefix, index);
      const Key& key = keys_[slot];
      const bool alike =
          ((key.prefix.first ^ prefix.first) | (key.prefix.second ^ prefix.second) | (key.size ^ value.size())) == 0;
      if (alike && (value.size() <= 16 || values_[slot] == value)) [[likely]]
        return slot;
    }
  }

  ValueList& values() { return values_; }

 private:
  struct Key {
    Prefix prefix;
    std::uint64_t size;
  };
  static constexpr int first_slot_bits = 11;
  static constexpr std::uint32_t empty = ~std::uint32_t{0};

  /// Its high bits choose the slot.
  static std::uint64_t hash_of(std::string_view value, Prefix prefix) {
    if (value.size() > 16) return std::hash<std::string_view>()(value);
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    const std::uint64_t mixed = (prefix.first + std::rotl(prefix.second * golden_ratio, 32)) * golden_ratio;
    return (mixed ^ (mixed >> 32)) * golden_ratio;
  }

  std::uint32_t add(std::string_view value, Prefix prefix, std::uint64_t slot);
  void rebuild(int slot_bits);

  RawBuffer<std::uint32_t> slots_;
  RawBuffer<Key> keys_;
  ValueList values_;
  int shift_ = 0;
  std::uint64_t last_slot_ = 0;
};

}  // namespace millrace::parquet_pages
