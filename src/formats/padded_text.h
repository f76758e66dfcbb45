#pragma once

#include <cstdint>
#include <string_view>

#include "types/batch.h"
#include "types/raw_buffer.h"

namespace millrace {

/// The values of a string or binary column, with `buffer_padding` readable bytes after each.
class PaddedText {
 public:
  explicit PaddedText(ArrayPtr column) : column_(std::move(column)) {
    const arrow::ArrayData& data = *column_->data();
    if (data.length == 0) return;
    offsets_ = data.GetValues<std::int32_t>(1);
    bytes_ = data.GetValues<char>(2, 0);
    const std::int32_t end = offsets_[data.length];
    if (bytes_ != nullptr && data.buffers[2]->capacity() >= end + buffer_padding) return;
    copy_.append(bytes_ + offsets_[0], end - offsets_[0]);
    for (std::int64_t row = 0; row <= data.length; ++row) copied_offsets_.push_back(offsets_[row] - offsets_[0]);
    bytes_ = copy_.data();
    offsets_ = copied_offsets_.data();
  }

  const arrow::Array& column() const { return *column_; }
  const std::int32_t* offsets() const { return offsets_; }
  const char* bytes() const { return bytes_; }

  /// All values end to end, starting at `offsets()[0]`.
  std::string_view all() const {
    if (offsets_ == nullptr) return {};
    return {bytes_ + offsets_[0], bytes_ + offsets_[column_->length()]};
  }

 private:
  ArrayPtr column_;
  const std::int32_t* offsets_ = nullptr;
  const char* bytes_ = nullptr;
  RawBuffer<char> copy_;
  RawBuffer<std::int32_t> copied_offsets_;
};

}  // namespace millrace
