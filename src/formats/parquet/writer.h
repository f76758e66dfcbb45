#pragma once

#include <arrow/io/type_fwd.h>
#include <arrow/util/type_fwd.h>

#include <memory>
#include <string_view>

#include "base/resources.h"
#include "formats/table_writer.h"
#include "stores/file.h"

namespace millrace {

/// Snappy if `name` is empty. Fails on a codec that Parquet lacks.
arrow::Compression::type parquet_codec_named(std::string_view name);

std::unique_ptr<TableWriter> open_parquet_writer(const arrow::Schema& schema, arrow::Compression::type codec,
                                                 std::shared_ptr<arrow::io::OutputStream> stream,
                                                 const Resources& resources);

/// One file of the row groups of files that were written with this schema and codec.
void join_parquet_files(const arrow::Schema& schema, arrow::Compression::type codec,
                        const std::vector<StoredFile>& files, std::shared_ptr<arrow::io::OutputStream> stream,
                        const Cancellation& cancellation);

}  // namespace millrace
