#pragma once

#include <arrow/record_batch.h>

#include <memory>
#include <vector>

#include "functions/columns.h"

namespace millrace::python {

using SchemaPtr = std::shared_ptr<arrow::Schema>;
using RecordsPtr = std::shared_ptr<arrow::RecordBatch>;

/// Rows in memory, for Python.
struct Table {
  SchemaPtr schema;
  std::vector<RecordsPtr> batches;

  /// Without the hidden columns.
  static Table of(const Columns& columns, const std::vector<Batch>& batches);
};

/// The same buffers, in exactly the schema's types.
RecordsPtr records_of(const SchemaPtr& schema, Batch batch);

}  // namespace millrace::python
