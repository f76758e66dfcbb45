#pragma once

#include <memory>

#include "types/batch.h"

namespace millrace::parquet_pages {

/// The same columns in the one form of each type that the engine uses, all nullable.
std::shared_ptr<arrow::Schema> plain_schema(const arrow::Schema& schema);

/// The footer entry from which Arrow's readers take what Parquet's own types do not say, such as a time zone.
std::shared_ptr<const arrow::KeyValueMetadata> footer_entry_of(const arrow::Schema& schema);

}  // namespace millrace::parquet_pages
