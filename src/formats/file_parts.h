#pragma once

#include <vector>

#include "formats/output_format.h"
#include "stores/file.h"

/// Output that several machines write, each a stretch of the rows, and that one then joins without decoding it.
namespace millrace {

bool can_join_parts(const OutputFormat& format);

std::unique_ptr<TableWriter> open_part_writer(const OutputFormat& format, const std::shared_ptr<arrow::Schema>& schema,
                                              std::shared_ptr<arrow::io::OutputStream> stream,
                                              const Resources& resources);

/// Writes the file that `open_writer` would, of all the parts' rows.
void join_parts(const OutputFormat& format, const std::shared_ptr<arrow::Schema>& schema,
                const std::vector<StoredFile>& parts, std::shared_ptr<arrow::io::OutputStream> stream,
                const Resources& resources);

}  // namespace millrace
