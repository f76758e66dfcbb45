#pragma once

#include <string>
#include <vector>

#include "engine/sorter/sorter.h"

namespace millrace {

struct ListedKey {
  std::string column;
  bool descending;
};

/// `age desc, birth_day`
std::vector<ListedKey> parse_sort_list(const std::string& list);

StepPtr sort_step(SortOrder order);
StepPtr load_sort_step(const Json& json);

}  // namespace millrace
