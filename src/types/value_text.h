#pragma once

#include <string>
#include <vector>

#include "types/batch.h"

namespace millrace {

/// Java date patterns or a Java number pattern, tried in order. With none, the default spellings apply.
using TextPatterns = std::vector<std::string>;

/// Converts a column to another type by Data Factory's rules. A value that does not convert becomes null.
/// Text is parsed to, and any scalar is printed from, every scalar type. Structs convert by field name.
ArrayPtr convert_column(const ArrayPtr& column, const TypePtr& type, const TextPatterns& patterns = {});

/// How a text file spells dates and times. Empty means the default.
struct TextSpelling {
  std::string date_pattern;
  std::string timestamp_pattern;
};

/// A string column with each value as a text file holds it, with no precision lost. Nested values become JSON.
ArrayPtr column_to_text(const ArrayPtr& column, const TextSpelling& spelling = {});

}  // namespace millrace
