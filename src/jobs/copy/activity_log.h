#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/flow_job.h"
#include "types/text_builder.h"

namespace millrace {

/// The CSV file in which a Copy or a Delete lists what it skipped or did. It is published with the rest of `staging`.
class ActivityLog {
 public:
  /// `location` has `linkedServiceName`, and a `path` that starts with the container. The file goes in `folder` below
  /// it.
  ActivityLog(const Json& location, const std::string& folder, const std::vector<std::string>& columns,
              const FactoryContext& context, Staging& staging);

  /// Of its folder, from the store's root.
  const std::string& path() const { return path_; }

  void add(const std::vector<std::string_view>& values);
  void finish();

 private:
  void flush();

  std::string path_;
  Resources resources_;
  std::vector<TextBuilder> columns_;
  std::unique_ptr<TableWriter> writer_;
};

}  // namespace millrace
