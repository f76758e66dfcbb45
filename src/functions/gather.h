#pragma once

#include <cstdint>
#include <vector>

#include "types/raw_buffer.h"
#include "types/take.h"

namespace millrace {

/// Builds a column whose rows come from several others of the same type.
class Gather {
 public:
  /// Each row must be given a source before `finish`.
  explicit Gather(std::int64_t rows);

  /// A source of one row is a constant. Gives the number to `set` it by.
  std::int32_t add_source(ArrayPtr source);
  void set(std::int64_t row, std::int32_t source, std::int32_t source_row) { places_[row] = {source, source_row}; }

  /// `values` has a row for each of `rows`.
  void add_chosen(ArrayPtr values, Rows rows);
  /// `values` has a row for each row of the result, of which `rows` are wanted.
  void add_whole(ArrayPtr values, Rows rows);

  ArrayPtr finish(const TypePtr& type);

 private:
  struct Place {
    std::int32_t source;
    std::int32_t row;
  };

  template <class Value>
  ArrayPtr finish_scalars(const TypePtr& type);
  ArrayPtr finish_nested(const TypePtr& type);

  std::vector<ArrayPtr> sources_;
  RawBuffer<Place> places_;
};

}  // namespace millrace
