#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "types/batch.h"
#include "types/raw_buffer.h"
#include "types/take.h"

namespace millrace::parquet_pages {

/// A column or a field at the bottom of one, as Parquet sees it.
struct Leaf {
  ArrayPtr values;
  Rows present;  ///< The rows of `values` that are written. None is null.
  /// The encoded repetition and definition levels, which place the values among nulls and lists.
  RawBuffer<char> levels;
  std::int64_t level_count = 0;
};

/// Calls `handle` for each leaf of a column, in the order of the schema.
void for_each_leaf(const arrow::Field& field, const ArrayPtr& column, const std::function<void(Leaf)>& handle);

/// Appends numbers of `width` bits in Parquet's hybrid of runs and packed bits.
void append_hybrid(std::span<const std::uint32_t> numbers, int width, RawBuffer<char>& output);

}  // namespace millrace::parquet_pages
