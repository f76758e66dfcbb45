#pragma once

#include <functional>

#include "cluster/driver.h"
#include "cluster/work_files.h"

/// Rows that have to pass through the driver: those of databases, of web services and of Python. A few go through the
/// cluster itself, and many through work files.
namespace millrace {

/// Appends the stream's rows to `writer`, and gives their number. Work files go in `output_folder`, if there is one.
std::int64_t gather_rows(Driver& driver, WorkFiles& files, const std::string& name, const SpreadStream& stream,
                         TableWriter& writer, const std::optional<std::string>& output_folder = {});

/// The rows that `make` hands over. They are made once, however often tasks read them.
SpreadStream scatter_rows(Driver& driver, WorkFiles& files, const std::function<void(const BatchHandler&)>& make);

}  // namespace millrace
