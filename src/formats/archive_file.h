#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "formats/compression.h"
#include "stores/file.h"

namespace millrace {

/// Goes through the files in a zip or tar archive. With no `content`, none is unpacked.
void read_archive(const StoredFile& file, const std::function<void(std::string name)>& begin_entry,
                  const ByteHandler& content = {});

/// Writes an archive, a file after another.
class ArchiveWriter {
 public:
  enum class Kind : std::uint8_t { zip, tar, tar_gzip };

  ArchiveWriter(Kind kind, ByteHandler output);
  ~ArchiveWriter();

  /// Only zip can do without the size.
  void begin_entry(const std::string& name, std::optional<std::int64_t> size = {});
  void add(std::string_view bytes);
  void end();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace
