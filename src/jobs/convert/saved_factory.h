#pragma once

#include "factory/factory.h"
#include "jobs/convert/schema.h"

namespace millrace {

/// A `convert` call, once its schema is known.
struct SavedJob {
  const Source& source;
  const TableSchema& schema;
  const OutputFormat& format;
  const ConvertRequest& request;
  const Resources& resources;
};

/// What a saved flow and its parts are called.
struct SavedNames {
  std::filesystem::path data;
  std::string flow = "convert";
  std::string input = "input";
  std::string output = "output";
  std::string service = "lake";
  /// Holds `in` and `out`, in the container `files`. Empty, or ends in a slash.
  std::string folder;
};

/// A file store that exists nowhere, so that a folder of the data stands for it.
Json stand_in_service(const std::string& account);

/// Stages a copy of the inputs, and gives the two datasets and the flow that repeat the job on it.
std::vector<Draft> stage_flow(const SavedJob& job, const SavedNames& names, Staging& staging);

/// Stages, in the folder that `--save-flow` names, a factory with the flow `convert` and a copy of the inputs.
void stage_factory(const SavedJob& job, Staging& staging);

}  // namespace millrace
