#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/resources.h"
#include "formats/file_cuts.h"
#include "formats/file_reader.h"
#include "formats/input_file.h"

namespace millrace {

/// The columns as `open_parquet` gives them: strings, binaries and lists in their plain form, decimals in 128 bits.
std::shared_ptr<arrow::Schema> read_parquet_schema(const InputFile& file, const Resources& resources = {});

/// Reads one column for each of the `wanted` names. A name that the file lacks gives an `unread_column`.
std::unique_ptr<FileReader> open_parquet(const InputFile& file, const std::vector<std::string>& wanted,
                                         const Resources& resources, ByteRange part = whole_file);

}  // namespace millrace
