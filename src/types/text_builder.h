#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "types/batch.h"
#include "types/raw_buffer.h"

namespace millrace {

/// The null rows of a column being built. Rows that have a value cost nothing.
class NullRows {
 public:
  void add(std::int64_t first, std::int64_t count);
  std::int64_t count() const { return count_; }
  /// Arrow's validity bitmap, or nothing if no row is null. Leaves this empty.
  std::shared_ptr<arrow::Buffer> finish(std::int64_t rows);

 private:
  struct Run {
    std::int64_t first;
    std::int64_t count;
  };
  std::vector<Run> runs_;
  std::int64_t count_ = 0;
};

/// Builds a string column.
class TextBuilder {
 public:
  TextBuilder() { offsets_.push_back(0); }

  std::int64_t rows() const { return offsets_.size() - 1; }
  void reserve(std::int64_t rows, std::int64_t bytes) {
    offsets_.make_room(rows);
    bytes_.make_room(bytes);
  }

  void append(std::string_view value) {
    bytes_.append(value.data(), std::ssize(value));
    end_value();
  }
  /// Faster, for a value with 32 readable bytes from its start: one inside a `RawBuffer`, say.
  void append_padded(std::string_view value) {
    copy_padded(bytes_.make_room(std::ssize(value)), value.data(), value.size());
    bytes_.advance(std::ssize(value));
    end_value();
  }
  void append_nulls(std::int64_t count) {
    nulls_.add(rows(), count);
    offsets_.append_copies(static_cast<std::int32_t>(bytes_.size()), count);
  }
  void append_null() { append_nulls(1); }

  /// For a value that is made in parts: write to `bytes()`, then call `end_value`.
  RawBuffer<char>& bytes() { return bytes_; }
  void end_value() { offsets_.push_back(static_cast<std::int32_t>(bytes_.size())); }

  /// `type` is string or binary. Leaves the builder empty. Fails if the values pass 2 GB.
  ArrayPtr finish(const TypePtr& type = arrow::utf8());

 private:
  RawBuffer<std::int32_t> offsets_;
  RawBuffer<char> bytes_;
  NullRows nulls_;
};

}  // namespace millrace
