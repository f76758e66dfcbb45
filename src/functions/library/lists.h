#pragma once

#include <cstdint>
#include <vector>

#include "types/row_loop.h"
#include "types/take.h"

namespace millrace {

/// Builds a column of arrays or maps by picking items, row after row, from one column of them.
class ListPicker {
 public:
  ListPicker() { offsets_.push_back(0); }

  /// A negative item is null.
  void pick(std::int32_t item) { picked_.push_back(item); }
  void pick(ItemRange items) {
    for (std::int32_t item = items.begin; item < items.end; ++item) pick(item);
  }
  void end_row();
  Rows picked() const { return {picked_.data(), static_cast<std::size_t>(picked_.size())}; }

  ArrayPtr finish(Validity& validity, const TypePtr& type, const ArrayPtr& items) {
    return finish_with(validity, type, take(items, picked()));
  }
  /// For items that were made from the picked ones.
  ArrayPtr finish_with(Validity& validity, const TypePtr& type, const ArrayPtr& made) {
    return validity.finish(type, {offsets_.finish()}, {made});
  }

 private:
  RawBuffer<std::int32_t> offsets_;
  RawBuffer<std::int32_t> picked_;
};

/// Calls `pick` for each row whose inputs are not null.
template <class Pick>
ArrayPtr pick_lists(const Inputs& inputs, const ArrayPtr& items, Pick pick) {
  Validity validity(inputs);
  ListPicker picker;
  for (std::int64_t row = 0; row < inputs.rows(); ++row) {
    if (validity[row] && !pick(picker, row)) validity.set_null(row);
    picker.end_row();
  }
  return picker.finish(validity, inputs.result_type(), items);
}

/// A number for each value, from 0, that is the same for equal values. Null is a value here.
std::vector<std::int32_t> identify(const ArrayPtr& values);

/// Throws an `Error` if a batch cannot hold that many items.
void check_item_count(std::int64_t count);

}  // namespace millrace
