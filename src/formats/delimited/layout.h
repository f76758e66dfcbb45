#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/delimited/options.h"
#include "formats/delimited/row_scanner.h"
#include "formats/text_input.h"

namespace millrace::delimited {

/// What the start and the end of a file say about the rows between them.
struct Layout {
  Dialect dialect;
  std::vector<std::string> names;
  /// More than the names where rows end in a delimiter that the header lacks. The extra fields must be empty.
  std::int64_t most_fields = 0;
  std::int64_t begin = 0;
  std::int64_t end = 0;
  bool quoted_null = false;
};

/// `tabs_expected` settles a tie between delimiters.
Layout find_layout(const TextInput& text, const DelimitedOptions& options, bool tabs_expected);

}  // namespace millrace::delimited
