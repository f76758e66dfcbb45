#pragma once

#include <vector>

#include "functions/bits.h"
#include "functions/frame.h"

namespace millrace {

/// Hands the rows of a frame out to branches, so that each is computed only for the rows that reach it.
class Branches {
 public:
  explicit Branches(Frame& frame) : frame_(frame), open_(frame.rows(), true) {}

  /// Whether every row has a value.
  bool done() const { return open_.count() == 0; }
  void when(const Term& condition, const Term& value);
  void when_not_null(const Term& value);
  ArrayPtr otherwise(const Term& value, const TypePtr& type);

 private:
  struct Part {
    ArrayPtr values;
    /// `values` has a row for every row of the frame, or is constant. Else it has one for each of `chosen`.
    bool is_whole;
    std::vector<std::int32_t> chosen;
    /// The rows of the frame that take a value from it that is not null.
    Bits taken;
  };

  Part compute(const Term& term, const Bits& rows);
  std::int64_t rows_in(const Part& part) const;
  /// Those of `rows`, for which `part` was computed, whose value has a mark.
  static Bits marked(const Part& part, const Bits& rows, Bits marks);
  /// Closes those of `rows` where the value is not null.
  void add(const Term& value, const Bits& rows);
  Bits rows_with_values() const;
  ArrayPtr blend_parts(const TypePtr& type);
  ArrayPtr gather_parts(const TypePtr& type);

  Frame& frame_;
  Bits open_;
  std::vector<Part> parts_;
};

}  // namespace millrace
