#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "types/raw_buffer.h"
#include "types/take.h"

namespace millrace {

struct SortKey {
  int column = 0;
  bool descending = false;
  bool nulls_first = false;

  bool operator==(const SortKey&) const = default;
};

using SortKeys = std::vector<SortKey>;

/// For a use that needs equal keys to meet, in whatever order.
SortKeys ascending(std::span<const int> columns);
SortKeys first_columns(int count);
/// The keys before the first whose column fails the test.
SortKeys keys_while(const SortKeys& keys, const std::function<bool(int column)>& test);

/// Each row's key as bytes that compare as its values do. 32 bytes can be read past each.
class Keys {
 public:
  Keys(const Batch& batch, std::span<const SortKey> keys);
  explicit Keys(const ArrayPtr& column);

  std::int32_t size() const { return static_cast<std::int32_t>(each_.size()); }
  std::string_view operator[](std::int64_t row) const { return each_[row]; }
  std::span<const std::string_view> each() const { return each_; }
  std::int64_t bytes() const { return bytes_.size() + std::ssize(std::as_bytes(each())); }

 protected:
  RawBuffer<char> bytes_;
  std::vector<std::string_view> each_;
};

/// Which group each row is in. Groups are numbered in the order of their first rows.
struct Groups {
  std::vector<std::int32_t> of_row;
  std::int32_t count = 0;

  /// A group for each run of equal keys.
  static Groups of_neighbours(const Keys& keys);
  static Groups one_each(std::int64_t rows);
  static Groups one(std::int64_t rows) { return {std::vector<std::int32_t>(rows), 1}; }

  std::vector<std::int32_t> first_rows() const;
};

}  // namespace millrace
