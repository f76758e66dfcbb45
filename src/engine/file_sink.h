#pragma once

#include <memory>

#include "plan/plan.h"
#include "stores/staging.h"

namespace millrace {

/// Writes a sink's files into `staging`. All three arguments outlive the writer.
std::unique_ptr<TableWriter> open_file_sink(const Sink& sink, Staging& staging, const Resources& resources);

std::shared_ptr<arrow::Schema> schema_of(const Sink& sink);

/// As Hive and Spark spell it, so that any text is one harmless part of a path.
std::string escape_path_segment(std::string_view text);

}  // namespace millrace
