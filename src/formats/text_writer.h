#pragma once

#include <functional>
#include <memory>
#include <string>

#include "formats/output_format.h"
#include "stores/file.h"
#include "types/raw_buffer.h"

namespace millrace {

/// What a text format writes, in UTF-8.
struct TextLayout {
  std::string opening;
  std::string between_batches;
  std::string closing;
  /// Runs on any thread.
  std::function<RawBuffer<char>(const Batch&)> format_rows;
};

/// Adds the output's encoding and compression to a layout.
std::unique_ptr<TableWriter> open_text_writer(TextLayout layout, const OutputFormat& format,
                                              std::shared_ptr<arrow::io::OutputStream> stream);

/// As in file_parts.h. A part has rows and nothing else.
std::unique_ptr<TableWriter> open_text_part_writer(TextLayout layout, const OutputFormat& format,
                                                   std::shared_ptr<arrow::io::OutputStream> stream);
void join_text_parts(TextLayout layout, const OutputFormat& format, const std::vector<StoredFile>& parts,
                     std::shared_ptr<arrow::io::OutputStream> stream, const Cancellation& cancellation);

}  // namespace millrace
