#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/resources.h"
#include "formats/delimited/options.h"
#include "formats/file_cuts.h"
#include "formats/file_reader.h"
#include "formats/input_file.h"

namespace millrace {

/// The file's column names, all different. With no header they are `Column_1`, `Column_2`... An empty file has none.
std::vector<std::string> read_delimited_header(const InputFile& file, const DelimitedOptions& options,
                                               const Resources& resources);

/// Reads one string column for each of the `wanted` names. A name that the file lacks gives nulls.
std::unique_ptr<FileReader> open_delimited(const InputFile& file, const DelimitedOptions& options,
                                           const std::vector<std::string>& wanted, const Resources& resources,
                                           ByteRange part = whole_file);

/// As `cut_file`.
std::vector<std::int64_t> cut_delimited(const InputFile& file, const DelimitedOptions& options, CutRequest request,
                                        const Resources& resources);

}  // namespace millrace
