#include "engine/spill_file.h"

#include "engine/batch_bytes.h"

namespace millrace {

SpillFile::Block SpillFile::write(const Batch& batch) {
  std::string bytes;
  append_batch(batch, bytes);
  Block block{.size = std::ssize(bytes), .types = types_of(batch)};
  const std::scoped_lock lock(appending_);
  block.offset = file_.size();
  file_.append(bytes);
  return block;
}

Batch SpillFile::read(const Block& block) const {
  const std::shared_ptr<arrow::Buffer> bytes = checked(arrow::AllocateBuffer(block.size));
  file_.read(block.offset, block.size, bytes->mutable_data_as<char>());
  return read_batch(block.types, bytes);
}

}  // namespace millrace
