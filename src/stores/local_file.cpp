#include "stores/local_file.h"

#include "stores/descriptor.h"
#include "stores/sized_file.h"

namespace millrace {
namespace {

class LocalFile final : public SizedFile {
 public:
  explicit LocalFile(StoredFile listed)
      : SizedFile(listed.size), listed_(std::move(listed)), descriptor_(listed_.path, O_RDONLY) {
    if (!descriptor_) throw file_error("read the file", listed_.name);
  }

 private:
  void copy(std::int64_t position, std::int64_t length, char* bytes) const override {
    for (std::int64_t done = 0; done < length;) {
      const ssize_t count = ::pread(descriptor_.number(), bytes + done, length - done, position + done);
      if (count == 0) throw file_changed().in_file(listed_.name);
      if (count < 0 && errno != EINTR) throw file_error("read the file", listed_.name);
      done += std::max<ssize_t>(count, 0);
    }
    // A writer moves the time before it changes a byte, so this vouches for what was just read.
    if (!is_as_listed()) throw file_changed().in_file(listed_.name);
  }

  bool is_as_listed() const {
    struct stat status{};
    if (::fstat(descriptor_.number(), &status) != 0) throw file_error("read the file", listed_.name);
    // An unnamed copy is listed with the time of what it holds, and a Delta log gives none.
    const bool has_own_time = !listed_.path.starts_with("/proc/") && listed_.modified.time_since_epoch().count() != 0;
    return status.st_size == listed_.size && (!has_own_time || modified_time(status) == listed_.modified);
  }

  StoredFile listed_;
  Descriptor descriptor_;
};

}  // namespace

std::chrono::system_clock::time_point modified_time(const struct stat& status) {
  return std::chrono::system_clock::time_point(std::chrono::seconds(status.st_mtim.tv_sec) +
                                               std::chrono::nanoseconds(status.st_mtim.tv_nsec));
}

Error file_changed() {
  return Error("source-changed", "the file changed while it was read").hint("run again once nothing is writing to it");
}

std::shared_ptr<arrow::io::RandomAccessFile> open_local_file(const StoredFile& listed) {
  return std::make_shared<LocalFile>(listed);
}

}  // namespace millrace
