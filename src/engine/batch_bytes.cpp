#include "engine/batch_bytes.h"

#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>

#include "base/limits.h"
#include "types/take.h"

namespace millrace {
namespace {

constexpr int deepest = 4 * limits::nesting_depth;

std::shared_ptr<arrow::Schema> unnamed_schema(const std::vector<TypePtr>& types) {
  arrow::FieldVector fields;
  for (const TypePtr& type : types) fields.push_back(arrow::field("", type));
  return arrow::schema(fields);
}

class AppendingStream final : public arrow::io::OutputStream {
 public:
  explicit AppendingStream(std::string& bytes) : bytes_(bytes) {}

  using arrow::io::OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t size) override {
    bytes_.append(static_cast<const char*>(data), size);
    return arrow::Status::OK();
  }
  arrow::Result<std::int64_t> Tell() const override { return std::ssize(bytes_); }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  std::string& bytes_;
};

}  // namespace

std::vector<TypePtr> types_of(const Batch& batch) {
  std::vector<TypePtr> types;
  for (const ArrayPtr& column : batch.columns) types.push_back(column->type());
  return types;
}

void append_batch(const Batch& batch, std::string& bytes) {
  constexpr std::size_t column_overhead = 128;
  auto options = arrow::ipc::IpcWriteOptions::Defaults();
  options.max_recursion_depth = deepest;
  options.alignment = 16;
  bytes.reserve(bytes.size() + (bytes_of(batch) * 9 / 8) + (column_overhead * (batch.columns.size() + 2)));
  AppendingStream stream(bytes);
  const auto rows = arrow::RecordBatch::Make(unnamed_schema(types_of(batch)), batch.rows, batch.columns);
  check(arrow::ipc::SerializeRecordBatch(*rows, options, &stream));
}

Batch read_batch(const std::vector<TypePtr>& types, const std::shared_ptr<arrow::Buffer>& bytes) {
  arrow::io::BufferReader stream(bytes);
  const arrow::ipc::DictionaryMemo no_dictionaries;
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.max_recursion_depth = deepest;
  const auto batch = checked(arrow::ipc::ReadRecordBatch(unnamed_schema(types), &no_dictionaries, options, &stream));
  return {batch->columns(), batch->num_rows()};
}

}  // namespace millrace
