#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/input_format.h"

namespace millrace {

/// The sheet's column names, as for delimited text. An empty sheet has none.
std::vector<std::string> read_excel_header(const InputFile& file, const InputFormat& format,
                                           const Resources& resources);

struct SheetNames {
  std::vector<std::string> all;
  std::size_t chosen = 0;
};
SheetNames sheet_names_of(const InputFile& file, const InputFormat& format, const Resources& resources);

/// Says which sheet is read, and which are not. Empty if the workbook has only one.
std::string describe_sheet_choice(const InputFile& file, const InputFormat& format, const Resources& resources);

/// Reads one string column for each of the `wanted` names. A name that the sheet lacks gives nulls.
std::unique_ptr<FileReader> open_excel(const InputFile& file, const InputFormat& format,
                                       const std::vector<std::string>& wanted, const Resources& resources);

}  // namespace millrace
