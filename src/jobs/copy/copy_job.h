#pragma once

#include <optional>
#include <string>

#include "jobs/flow_job.h"

namespace millrace {

/// A Copy activity, with its expressions evaluated.
struct CopyRequest {
  std::string name;
  std::string run_id;
  Json input;     ///< The reference to the source's dataset.
  Json output;    ///< The same for the sink.
  Json settings;  ///< Its `typeProperties`.
};

struct CopyResult {
  std::int64_t files_read = 0;
  std::int64_t files_written = 0;
  std::int64_t bytes_read = 0;
  std::int64_t bytes_written = 0;
  /// Each is set only where it applies.
  std::optional<std::int64_t> files_skipped;
  std::optional<std::int64_t> rows_copied;
  std::optional<std::int64_t> rows_skipped;
  std::string log_path;
  JobReport report;
};

/// Publishes all its files or none, and only then deletes any source.
CopyResult run_copy(const CopyRequest& request, const FactoryContext& context, const JobSettings& settings);

/// The rows that a Lookup gives, as an array of objects. `source` is its evaluated setting of that name.
Json look_up_rows(const Json& dataset, const Json& source, bool first_only, const FactoryContext& context,
                  const JobSettings& settings, JobReport& report);

}  // namespace millrace
