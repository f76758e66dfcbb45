#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "types/batch.h"

/// Columns as bytes, row by row, so that a row can be moved with one copy. Each function works on one column: it adds
/// to each row's size, or writes or reads at each row's cursor and moves it on. `type` is the declared one, since parts
/// of a column may be unread.
namespace millrace::row_bytes {

using Sizes = std::span<std::int64_t>;
using Cursors = std::span<char*>;

void add_value_sizes(const ArrayPtr& given, const TypePtr& type, Sizes sizes);
void write_values(const ArrayPtr& given, const TypePtr& type, Cursors cursors);
/// 32 bytes can be read past each value.
ArrayPtr read_values(const TypePtr& type, std::span<const char*> cursors);

/// Keys compare as bytes in the order of their values, and none is the start of another. Strings go by code point;
/// NaN is above every number, and -0.0 equals 0.0; arrays and structs go item by item, with nulls low.
void add_key_sizes(const ArrayPtr& column, Sizes sizes);
void write_keys(const ArrayPtr& column, bool descending, bool nulls_first, Cursors cursors);
bool can_be_key(const arrow::DataType& type);

/// The items of some lists, and where each list's are among them.
struct Items {
  explicit Items(const arrow::Array& lists);

  std::int32_t begin(std::int64_t row) const { return offsets[row] - offsets[0]; }
  std::int32_t end(std::int64_t row) const { return begin(row + 1); }

  const std::int32_t* offsets;
  ArrayPtr values;
};

}  // namespace millrace::row_bytes
