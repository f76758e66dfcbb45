#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "functions/bits.h"
#include "types/row_loop.h"
#include "types/take.h"

namespace millrace {

/// Builds a column whose rows come from several others of the same type. A source of one row is a constant; no row of
/// any other is used twice. A row that is set again takes the later value.
class Gather {
 public:
  /// Each row must be given a source before `finish`.
  explicit Gather(std::int64_t rows);

  /// Gives the number to `set` it by.
  std::int32_t add_source(ArrayPtr source);
  void set(std::int64_t row, std::int32_t source, std::int32_t source_row) {
    source_of_[row] = source;
    row_of_[row] = source_row;
  }

  /// Starts by taking each row from the same row of `values`.
  void fill(ArrayPtr values);
  /// The same for some rows, after `fill`.
  void add_whole(ArrayPtr values, const Bits& rows);
  /// `values` has a row for each of `rows`.
  void add_chosen(ArrayPtr values, Rows rows);

  /// A caller that knows which rows have a value saves a pass by saying so. The other rows may be set to anything.
  void set_valid(Bits rows) { valid_ = std::move(rows); }

  ArrayPtr finish(const TypePtr& type);

 private:
  template <class Value>
  ArrayPtr finish_scalars(const TypePtr& type);
  ArrayPtr finish_labels(const TypePtr& type);
  ArrayPtr finish_nested(const TypePtr& type);
  void number_rows();
  void add_known_nulls(Validity& validity);

  std::vector<ArrayPtr> sources_;
  RawBuffer<std::int32_t> source_of_;
  RawBuffer<std::int32_t> row_of_;
  /// Each row comes from the same row of its source, and `row_of_` does not say so yet.
  bool is_aligned_ = false;
  std::optional<Bits> valid_;
};

}  // namespace millrace
