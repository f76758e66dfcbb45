#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <string>
#include <utility>

#include "stores/system_error.h"

namespace millrace {

/// Owns an open file. False if opening failed, and `errno` then says why.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const std::string& path, int flags, mode_t mode = 0666)
      : number_(::open(path.c_str(), flags | O_CLOEXEC, mode)) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  explicit operator bool() const { return number_ >= 0; }
  int number() const { return number_; }

  /// False on failure. Network file systems report a failed write only here.
  bool close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

 private:
  int number_ = -1;
};

/// Waits until a file, or the names in a folder, are on the disk.
inline void flush_to_disk(const std::string& path, const std::string& name) {
  const Descriptor file(path, O_RDONLY);
  // Some file systems cannot flush a folder, and say EINVAL.
  if (!file || (::fsync(file.number()) != 0 && errno != EINVAL)) throw file_error("write to the disk", name);
}

}  // namespace millrace
