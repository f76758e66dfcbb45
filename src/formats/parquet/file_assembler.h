#pragma once

#include <arrow/io/type_fwd.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "base/cancellation.h"
#include "formats/parquet/pages.h"

namespace millrace::parquet_pages {

struct RowGroup {
  std::int64_t rows = 0;
  std::vector<Chunk> chunks;
};

/// Puts encoded pages into a file. The Parquet library writes their headers and the footer.
class FileAssembler {
 public:
  FileAssembler(const arrow::Schema& schema, arrow::Compression::type codec,
                std::shared_ptr<arrow::io::OutputStream> stream);
  ~FileAssembler();

  /// The columns as they are stored.
  const arrow::Schema& schema() const;
  int leaf_count() const;
  const parquet::ColumnDescriptor& leaf(int index) const;

  void write(const RowGroup& group);
  /// From a file that was assembled with the same schema and codec.
  void copy_groups(const std::shared_ptr<arrow::io::RandomAccessFile>& file, const Cancellation& cancellation);
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace::parquet_pages
