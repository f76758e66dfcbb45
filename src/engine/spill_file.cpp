#include "engine/spill_file.h"

#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>

#include "base/limits.h"

namespace millrace {

SpillFile::Block SpillFile::write(const Batch& batch) {
  arrow::FieldVector fields;
  for (const ArrayPtr& column : batch.columns) fields.push_back(arrow::field("", column->type()));
  Block block{.schema = arrow::schema(fields)};
  auto options = arrow::ipc::IpcWriteOptions::Defaults();
  options.max_recursion_depth = 4 * limits::nesting_depth;
  const auto bytes = checked(
      arrow::ipc::SerializeRecordBatch(*arrow::RecordBatch::Make(block.schema, batch.rows, batch.columns), options));
  block.size = bytes->size();
  const std::scoped_lock lock(appending_);
  block.offset = file_.size();
  file_.append(std::string_view(*bytes));
  return block;
}

Batch SpillFile::read(const Block& block) const {
  const std::shared_ptr<arrow::Buffer> bytes = checked(arrow::AllocateBuffer(block.size));
  file_.read(block.offset, block.size, bytes->mutable_data_as<char>());
  arrow::io::BufferReader stream(bytes);
  const arrow::ipc::DictionaryMemo no_dictionaries;
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.max_recursion_depth = 4 * limits::nesting_depth;
  const auto batch = checked(arrow::ipc::ReadRecordBatch(block.schema, &no_dictionaries, options, &stream));
  return {batch->columns(), batch->num_rows()};
}

}  // namespace millrace
