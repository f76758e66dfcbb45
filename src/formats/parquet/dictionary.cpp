#include "formats/parquet/dictionary.h"

namespace millrace::parquet_pages {

std::uint32_t Dictionary::add(std::string_view value, Prefix prefix, std::uint64_t slot) {
  const auto code = static_cast<std::uint32_t>(keys_.size());
  slots_[static_cast<std::int64_t>(slot)] = code;
  keys_.push_back({prefix, value.size()});
  values_.add(value);
  // A sparse table keeps collisions, and the wrong branch guesses that they cause, rare.
  if (4 * keys_.size() > slots_.size()) rebuild(64 - shift_ + 2);
  return code;
}

void Dictionary::rebuild(int slot_bits) {
  shift_ = 64 - slot_bits;
  last_slot_ = (std::uint64_t{1} << slot_bits) - 1;
  slots_.clear();
  slots_.append_copies(empty, std::int64_t{1} << slot_bits);
  std::uint32_t* slots = slots_.data();
  for (std::uint32_t code = 0; code < keys_.size(); ++code) {
    std::uint64_t index = hash_of(values_[code], keys_[code].prefix) >> shift_;
    while (slots[index] != empty) index = (index + 1) & last_slot_;
    slots[index] = code;
  }
}

}  // namespace millrace::parquet_pages
