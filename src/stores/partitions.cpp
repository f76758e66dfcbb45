#include "stores/partitions.h"

#include <arrow/util/uri.h>
#include <fmt/ranges.h>

#include "base/diagnostic.h"
#include "base/text.h"

namespace millrace {

std::vector<std::optional<std::string>> PartitionColumns::values_of(const ListedFile& file) {
  std::vector<std::string> names;
  std::vector<std::optional<std::string>> values;
  std::vector<std::string> folders = split_text(path_below(root_, file.path_from_root).value_or(""), '/');
  folders.pop_back();
  for (const std::string& folder : folders) {
    const std::size_t equals = folder.find('=');
    if (equals == std::string::npos) continue;
    const std::string value = arrow::util::UriUnescape(folder.substr(equals + 1));
    names.push_back(arrow::util::UriUnescape(folder.substr(0, equals)));
    values.push_back(value == "__HIVE_DEFAULT_PARTITION__" ? std::nullopt : std::optional(value));
  }
  if (names_ && names != *names_) {
    throw Error("bad-partitions", "its folders give the columns [{}], but an earlier file's give [{}]",
                fmt::join(names, ", "), fmt::join(*names_, ", "))
        .in_file(file.stored.name);
  }
  names_ = std::move(names);
  return values;
}

}  // namespace millrace
