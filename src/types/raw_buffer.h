#pragma once

#include <arrow/buffer.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

#include "types/batch.h"

namespace millrace {

/// Bytes that may be read and written past the end of a `RawBuffer`, so that short copies need no loop.
constexpr std::int64_t buffer_padding = 64;

/// A growing array in Arrow's memory pool that is never zeroed, and becomes an Arrow buffer with no copy.
template <class Value>
class RawBuffer {
 public:
  RawBuffer() = default;
  RawBuffer(RawBuffer&& other) noexcept { swap(other); }
  RawBuffer& operator=(RawBuffer&& other) noexcept {
    swap(other);
    return *this;
  }
  ~RawBuffer() = default;

  Value* data() { return begin_; }
  const Value* data() const { return begin_; }
  Value* end() { return end_; }
  std::int64_t size() const { return end_ - begin_; }
  bool empty() const { return end_ == begin_; }
  Value& operator[](std::int64_t index) { return begin_[index]; }
  const Value& operator[](std::int64_t index) const { return begin_[index]; }

  /// Makes room for `count` more values and returns where they go. Follow with `advance` or `set_end`.
  Value* make_room(std::int64_t count) {
    if (limit_ - end_ <= count) [[unlikely]]
      grow(count);
    return end_;
  }
  void advance(std::int64_t count) { end_ += count; }
  void set_end(Value* end) { end_ = end; }
  void truncate(std::int64_t size) { end_ = begin_ + size; }
  void clear() { end_ = begin_; }

  void push_back(Value value) {
    *make_room(1) = value;
    ++end_;
  }
  void append(const Value* values, std::int64_t count) {
    std::copy_n(values, count, make_room(count));
    end_ += count;
  }
  void append_copies(Value value, std::int64_t count) { end_ = std::fill_n(make_room(count), count, value); }

  /// Hands over the values and leaves this buffer empty.
  std::shared_ptr<arrow::Buffer> finish() {
    make_room(0);
    RawBuffer taken(std::move(*this));
    check(taken.storage_->Resize(taken.size() * value_size, /*shrink_to_fit=*/false));
    return std::move(taken.storage_);
  }

 private:
  static constexpr std::int64_t value_size = sizeof(Value);

  [[gnu::noinline]] void grow(std::int64_t count) {
    const std::int64_t used = size();
    const std::int64_t capacity = std::max({used + count + 1, 2 * (limit_ - begin_), std::int64_t{32}});
    auto larger = checked(arrow::AllocateResizableBuffer((capacity * value_size) + buffer_padding));
    auto* values = reinterpret_cast<Value*>(larger->mutable_data());
    end_ = std::copy_n(begin_, used, values);
    begin_ = values;
    limit_ = values + capacity;
    storage_ = std::move(larger);
  }
  void swap(RawBuffer& other) noexcept {
    std::swap(begin_, other.begin_);
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
    std::swap(storage_, other.storage_);
  }

  Value* begin_ = nullptr;
  Value* end_ = nullptr;
  Value* limit_ = nullptr;
  std::unique_ptr<arrow::ResizableBuffer> storage_;
};

inline std::string_view view_of(const RawBuffer<char>& bytes) {
  return {bytes.data(), static_cast<std::size_t>(bytes.size())};
}

/// Copies `count` bytes where 32 may be read at `from` and written at `to`, however small `count` is.
inline void copy_padded(char* to, const char* from, std::size_t count) {
  std::memcpy(to, from, 32);
  if (count > 32) std::memcpy(to + 32, from + 32, count - 32);
}

}  // namespace millrace
