#pragma once

#include <arrow/io/type_fwd.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "formats/input_file.h"
#include "formats/text_input.h"

namespace millrace {

/// The most that a `TextSpool` holds in memory.
constexpr std::int64_t spool_memory_bytes = std::int64_t{2} << 20;

using SharedText = std::shared_ptr<const TextInput>;

/// Keeps a spooled text for the next pass. Only the newest few in the process are kept, so that thousands of inputs
/// do not use up memory, descriptors or disk.
class KeptText {
 public:
  KeptText() = default;
  KeptText(const KeptText&) = delete;
  KeptText& operator=(const KeptText&) = delete;
  ~KeptText();

  /// What `make` gave for the same `key`, if it is still there.
  SharedText get(const std::string& key, const std::function<SharedText()>& make);

 private:
  std::mutex making_;
  std::string key_;
  std::weak_ptr<const TextInput> text_;
};

/// An archive is unpacked in one go, its files end to end, since finding a single one means reading from the start.
struct UnpackedArchive {
  struct Entry {
    std::string name;
    std::int64_t begin = 0;
    std::int64_t end = 0;
  };
  KeptText bytes;
  std::once_flag listed;
  std::vector<Entry> entries;
};

struct DecodedText {
  KeptText decompressed;
  KeptText converted;
  std::shared_ptr<UnpackedArchive> archive;
  std::optional<std::size_t> entry;  ///< Its place in the archive, where a name may occur twice.
};

/// A file's bytes, unpacked but in whatever encoding they have.
SharedText open_bytes(const InputFile& file, const Resources& resources);

/// The same, for Arrow to read.
std::shared_ptr<arrow::io::RandomAccessFile> as_arrow_file(SharedText bytes);

SharedText part_of(SharedText whole, std::int64_t begin, std::int64_t end, std::string name);

}  // namespace millrace
