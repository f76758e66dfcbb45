#pragma once

#include <string>

#include "jobs/job.h"
#include "pipelines/workspace.h"

/// `convert` for one file that the page has sent. `choices` may have `record`, `unrolls`, `sheet`, `encoding`,
/// `delimiter`, `skipLines` and `hasHeader`, which mean what the flags do.
namespace millrace::designer {

/// Its first rows, with the schema of the whole file. web/src/start/model.ts describes the result.
Json preview_dropped(const std::string& file, const Json& choices, const JobSettings& settings);

/// The extension of `output` picks the format.
JobReport convert_dropped(const std::string& file, const Json& choices, const std::string& output,
                          const JobSettings& settings);

/// Copies the file into the data folder, and adds a flow called `name` to the factory, with its two datasets and, if
/// need be, a linked service. `format` is `csv` or `parquet`. Nothing is overwritten.
void save_dropped_as_flow(const Workspace& workspace, const std::string& file, const Json& choices,
                          const std::string& name, const std::string& format, const JobSettings& settings);

}  // namespace millrace::designer
