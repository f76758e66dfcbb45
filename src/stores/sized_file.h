#pragma once

#include <arrow/io/interfaces.h>

#include <algorithm>

#include "types/raw_buffer.h"

namespace millrace {

/// All that Arrow asks of a file, for bytes of a known size. Failures are thrown.
class SizedFile : public arrow::io::RandomAccessFile {
 public:
  explicit SizedFile(std::int64_t size) : size_(size) {}

  arrow::Status Close() final { return arrow::Status::OK(); }
  bool closed() const final { return false; }
  arrow::Result<std::int64_t> GetSize() final { return size_; }
  arrow::Result<std::int64_t> Tell() const final { return position_; }
  arrow::Status Seek(std::int64_t position) final {
    position_ = position;
    return arrow::Status::OK();
  }

  using RandomAccessFile::ReadAt;
  arrow::Result<std::int64_t> ReadAt(std::int64_t position, std::int64_t length, void* bytes) final {
    if (position < 0 || position > size_ || length < 0) return arrow::Status::IOError("read outside the file");
    length = std::min(length, size_ - position);
    copy(position, length, static_cast<char*>(bytes));
    return length;
  }

  arrow::Result<std::int64_t> Read(std::int64_t length, void* bytes) final {
    ARROW_ASSIGN_OR_RAISE(length, ReadAt(position_, length, bytes));
    position_ += length;
    return length;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t length) final {
    RawBuffer<char> buffer;
    ARROW_ASSIGN_OR_RAISE(length, Read(length, buffer.make_room(std::clamp<std::int64_t>(length, 0, size_))));
    buffer.advance(length);
    return buffer.finish();
  }

 private:
  /// The range lies inside the file. Threads may call it at once.
  virtual void copy(std::int64_t position, std::int64_t length, char* bytes) const = 0;

  std::int64_t size_;
  std::int64_t position_ = 0;
};

}  // namespace millrace
