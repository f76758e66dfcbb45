#pragma once

#include <arrow/io/interfaces.h>

#include <cstdint>
#include <string>

#include "stores/descriptor.h"

namespace millrace {

/// An unbuffered stream whose failures name the file as the user knows it.
class OutputFile final : public arrow::io::OutputStream {
 public:
  /// A file with a `path` to open again gives up its descriptor between writes when many are in progress.
  OutputFile(Descriptor descriptor, std::string name, std::string path = {});
  ~OutputFile() override;

  using arrow::io::OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t size) override;
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  /// Fails again if any write did, so that a file with a gap is never published.
  arrow::Status Close() override;
  bool closed() const override { return closed_; }

  /// Closes the file, and throws its first failure.
  void finish();

 private:
  arrow::Status status() const;
  void release_descriptor();

  Descriptor descriptor_;
  std::string name_;
  std::string path_;
  std::int64_t position_ = 0;
  std::error_code failure_;
  bool closed_ = false;
};

}  // namespace millrace
