#include "engine/spill_file.h"

#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>

#include "base/limits.h"

namespace millrace {
namespace {

class NumberedMorsels : public FileReader {
 public:
  using Read = std::function<void(std::size_t, const BatchHandler&)>;

  NumberedMorsels(std::size_t count, Read read) : count_(count), read_(std::move(read)) {}

  std::unique_ptr<Morsel> next() override { return next_ == count_ ? nullptr : std::make_unique<Part>(*this, next_++); }

 private:
  struct Part : Morsel {
    Part(const NumberedMorsels& reader, std::size_t number) : reader(reader), number(number) {}
    void read(const BatchHandler& emit) override { reader.read_(number, emit); }
    double share() const override { return 1 / static_cast<double>(reader.count_); }

    const NumberedMorsels& reader;
    std::size_t number;
  };

  std::size_t count_;
  Read read_;
  std::size_t next_ = 0;
};

}  // namespace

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

std::unique_ptr<FileReader> numbered_morsels(std::size_t count, NumberedMorsels::Read read) {
  return std::make_unique<NumberedMorsels>(count, std::move(read));
}

}  // namespace millrace
