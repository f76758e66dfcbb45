#pragma once

#include <string>
#include <vector>

namespace millrace {

/// Lines of aligned cells, made printable, with a rule below the first `header_rows`.
std::string table_text(std::vector<std::vector<std::string>> rows, std::size_t header_rows = 1);

}  // namespace millrace
