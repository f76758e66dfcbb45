#include "types/keys.h"

#include <numeric>

#include "types/row_bytes.h"

namespace millrace {

SortKeys ascending(std::span<const int> columns) {
  SortKeys keys;
  for (const int column : columns) keys.push_back({column});
  return keys;
}

SortKeys first_columns(int count) { return ascending(Groups::one_each(count).of_row); }

SortKeys keys_while(const SortKeys& keys, const std::function<bool(int)>& test) {
  return {keys.begin(), std::ranges::find_if_not(keys, test, &SortKey::column)};
}

Keys::Keys(const Batch& batch, std::span<const SortKey> keys) : each_(batch.rows) {
  std::vector<std::int64_t> sizes(batch.rows);
  for (const SortKey& key : keys) row_bytes::add_key_sizes(batch.columns[key.column], sizes);
  char* next = bytes_.make_room(std::reduce(sizes.begin(), sizes.end()));
  std::vector<char*> cursors(batch.rows);
  for (std::int64_t row = 0; row < batch.rows; next += sizes[row++])
    each_[row] = {cursors[row] = next, static_cast<std::size_t>(sizes[row])};
  bytes_.set_end(next);
  for (const SortKey& key : keys)
    row_bytes::write_keys(batch.columns[key.column], key.descending, key.nulls_first, cursors);
}

Keys::Keys(const ArrayPtr& column) : Keys({{column}, column->length()}, first_columns(1)) {}

Groups Groups::of_neighbours(const Keys& keys) {
  Groups groups{std::vector<std::int32_t>(keys.size())};
  for (std::int32_t row = 0; row < keys.size(); ++row) {
    if (row == 0 || keys[row] != keys[row - 1]) ++groups.count;
    groups.of_row[row] = groups.count - 1;
  }
  return groups;
}

Groups Groups::one_each(std::int64_t rows) {
  Groups groups{std::vector<std::int32_t>(rows), static_cast<std::int32_t>(rows)};
  std::iota(groups.of_row.begin(), groups.of_row.end(), 0);
  return groups;
}

std::vector<std::int32_t> Groups::first_rows() const {
  std::vector<std::int32_t> rows(count + 1);
  for (std::int32_t row = 0, found = 0; found < count; ++row) {
    rows[found] = row;
    found += static_cast<int>(of_row[row] == found);
  }
  rows.pop_back();
  return rows;
}

}  // namespace millrace
