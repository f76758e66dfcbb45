#pragma once

#include <arrow/record_batch.h>

#include "transforms/rehearsal.h"

namespace millrace::python {

/// Reads another library's stream to its end, since a flow may read a source twice and a stream gives its rows once.
/// Batches are kept as they came, up to a share of the memory, and then on disk. A column takes the engine's form of
/// its type only when it is read.
LazyRows keep_foreign_rows(arrow::RecordBatchReader& stream, const Resources& resources);

}  // namespace millrace::python
