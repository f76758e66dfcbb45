#pragma once

#include <vector>

#include "jobs/convert/request.h"

namespace millrace {

/// The request's files as sources with no layout yet: one for each run of files in the same format.
std::vector<Source> convert_sources(const ConvertRequest& request, const ScanWatcher& watcher,
                                    const Resources& resources);

}  // namespace millrace
