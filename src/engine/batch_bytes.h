#pragma once

#include <memory>
#include <string>
#include <vector>

#include "types/batch.h"

/// A batch as Arrow IPC, without its types: Arrow's own form of them cannot nest as deeply as a document may.
namespace millrace {

std::vector<TypePtr> types_of(const Batch& batch);

void append_batch(const Batch& batch, std::string& bytes);
/// The columns point into `bytes`.
Batch read_batch(const std::vector<TypePtr>& types, const std::shared_ptr<arrow::Buffer>& bytes);

}  // namespace millrace
