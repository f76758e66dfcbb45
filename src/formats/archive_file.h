#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "formats/compression.h"
#include "stores/file.h"

namespace millrace {

/// Goes through the files in a zip or tar archive, but for hidden ones. With no `content`, none is unpacked.
void read_archive(const StoredFile& file, const std::function<void(std::string name)>& begin_entry,
                  const ByteHandler& content = {});

/// Writes a zip archive of one file.
class ZipWriter {
 public:
  ZipWriter(const std::string& entry, ByteHandler output);
  ~ZipWriter();

  void add(std::string_view bytes);
  void end();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace
