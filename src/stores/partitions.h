#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stores/folder.h"

namespace millrace {

/// The columns that folders named `key=value` give, below some folder.
class PartitionColumns {
 public:
  explicit PartitionColumns(std::string root) : root_(std::move(root)) {}

  /// Fails if the file's keys are not those of the files before it.
  std::vector<std::optional<std::string>> values_of(const ListedFile& file);
  std::vector<std::string> names() const { return names_.value_or(std::vector<std::string>()); }

 private:
  std::string root_;
  std::optional<std::vector<std::string>> names_;
};

}  // namespace millrace
