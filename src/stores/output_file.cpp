#include "stores/output_file.h"

#include <arrow/result.h>
#include <poll.h>

#include <atomic>

namespace millrace {
namespace {

/// Well under the lowest usual limit for a process, which is 256.
constexpr int most_kept_descriptors = 32;
std::atomic<int> kept_descriptors{0};

bool write_all(int descriptor, const char* data, std::int64_t size) {
  while (size > 0) {
    const ssize_t written = ::write(descriptor, data, size);
    if (written >= 0) {
      data += written;
      size -= written;
    } else if (errno == EAGAIN) {  // The caller's standard output may be non-blocking.
      pollfd writable{.fd = descriptor, .events = POLLOUT};
      ::poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace

OutputFile::OutputFile(Descriptor descriptor, std::string name, std::string path)
    : descriptor_(std::move(descriptor)), name_(std::move(name)), path_(std::move(path)) {
  if (++kept_descriptors > most_kept_descriptors && !path_.empty()) release_descriptor();
}

OutputFile::~OutputFile() { release_descriptor(); }

arrow::Status OutputFile::Write(const void* data, std::int64_t size) {
  if (closed_) return arrow::Status::Invalid(name_, " is already closed");
  if (failure_) return status();
  const auto* bytes = static_cast<const char*>(data);
  if (descriptor_) {
    if (!write_all(descriptor_.number(), bytes, size)) failure_ = last_system_error();
  } else if (Descriptor file(path_, O_WRONLY | O_APPEND);
             !file || !write_all(file.number(), bytes, size) || !file.close()) {
    failure_ = last_system_error();
  }
  position_ += size;
  return status();
}

arrow::Status OutputFile::Close() {
  closed_ = true;
  release_descriptor();
  return status();
}

void OutputFile::finish() {
  if (!Close().ok()) throw file_error("write the file", name_, failure_);
}

arrow::Status OutputFile::status() const {
  return failure_ ? arrow::Status::IOError("cannot write `", name_, "`: ", failure_.message()) : arrow::Status::OK();
}

void OutputFile::release_descriptor() {
  if (!descriptor_) return;
  --kept_descriptors;
  if (!descriptor_.close() && !failure_) failure_ = last_system_error();
}

}  // namespace millrace
