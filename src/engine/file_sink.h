#pragma once

#include <memory>

#include "plan/plan.h"
#include "stores/staging.h"

namespace millrace {

/// Writes a sink's files into `staging`. All three arguments outlive the writer.
std::unique_ptr<TableWriter> open_file_sink(const Sink& sink, Staging& staging, const Resources& resources);

/// Starts the file at a path from the sink's root.
using FileOpener = std::function<std::unique_ptr<TableWriter>(const std::string& path)>;

/// The three steps of that, for a caller that writes the files itself. Rows cannot be routed `in_order`.
void stage_folders(const Sink& sink, Staging& staging);
std::unique_ptr<TableWriter> route_rows(const Sink& sink, FileOpener open, const Resources& resources);
std::string full_path(const Sink& sink, const std::string& path);

std::shared_ptr<arrow::Schema> schema_of(const Sink& sink);

/// As Hive and Spark spell it, so that any text is one harmless part of a path.
std::string escape_path_segment(std::string_view text);

}  // namespace millrace
