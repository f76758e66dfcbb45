#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "plan/plan.h"
#include "stores/staging.h"

namespace millrace {

/// The files that a Copy writes, one after another.
struct FileSeries {
  struct Output {
    std::int32_t first_input = 0;  ///< It takes the rows of this file number, and of those up to the next output's.
    std::string path;              ///< Where the store keeps it, without the extension.
    std::string extension;
  };

  Sink sink;  ///< Only its format and columns count.
  std::vector<Output> outputs;
  /// If it is set, each output is cut into files that end in `_00000`, `_00001`...
  std::int64_t most_rows = 0;
};

/// Its input has the sink's columns and then the file number. An output that gets no rows is still written.
/// The arguments outlive it.
std::unique_ptr<TableWriter> open_file_series(const FileSeries& series, Staging& staging, const Resources& resources);

}  // namespace millrace
