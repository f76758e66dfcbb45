#pragma once

#include <map>
#include <string>

#include "base/resources.h"
#include "stores/temporary_names.h"

namespace millrace {

/// The hidden files through which one run's driver and tasks pass output and rows. Destruction removes them all, those
/// of failed attempts too.
class WorkFiles {
 public:
  explicit WorkFiles(const Resources& resources) : resources_(resources) {}
  ~WorkFiles();
  WorkFiles(const WorkFiles&) = delete;
  WorkFiles& operator=(const WorkFiles&) = delete;

  /// A new start for their paths: in MILLRACE_SPARK_WORK; else in `output_folder`, which may not exist yet; else in a
  /// private folder of this machine.
  std::string new_prefix(const std::optional<std::string>& output_folder = {});

 private:
  const Resources& resources_;
  TemporaryNames names_;
  /// Folders, and how the names in them start.
  std::multimap<std::string, std::string> prefixes_;
};

}  // namespace millrace
