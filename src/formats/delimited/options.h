#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"

namespace millrace {

/// What becomes of a row with too few or too many fields.
enum class RaggedRows : std::uint8_t {
  padded,   ///< Too few are followed by nulls, and too many are an error.
  refused,  ///< Both are errors.
  marked,   ///< The row's text goes into `ragged_rows_column`, if that is asked for.
};

/// No header gives this name.
constexpr std::string_view ragged_rows_column = "\1ragged";

/// How delimited text is laid out. The defaults are RFC 4180 with a header, not Data Factory's.
struct DelimitedOptions {
  std::string delimiter = ",";  ///< Any number of characters. Empty: a row is one column.
  /// Nothing: CRLF, CR or LF is read, and LF is written. Empty: the file is one row.
  std::optional<std::string> row_delimiter;
  std::string quote = "\"";   ///< One character. Empty: no quoting, and `escape` protects delimiters.
  std::string escape = "\"";  ///< One character, or empty. The same as `quote`: quotes are doubled.
  bool header = true;
  /// Stands for null when it is not quoted.
  std::string null_text;
  std::string encoding;  ///< Empty: UTF-8, or what a byte-order mark says.

  // Reading.
  bool quoted_null = false;  ///< `null_text` in quotes is null too, as in a data flow.
  std::int64_t skip_lines = 0;
  bool skips_only_filled_lines = false;  ///< Blank lines do not count towards `skip_lines`, as in a Copy.
  RaggedRows ragged_rows = RaggedRows::padded;
  std::int64_t skip_footer = 0;  ///< Lines at the end that are not data. Blank ones do not count.
  bool ignore_name_case = false;
  /// For `convert`: find these for each file, in place of `delimiter` and `skip_lines`.
  bool detect_delimiter = false;
  bool detect_skip_lines = false;
  bool detect_habits = false;  ///< For `convert` too; see habits.h.

  // Writing.
  bool quote_all = false;
  std::vector<int> quoted_columns;  ///< In order. Their values are always quoted, though not their names.
  bool byte_order_mark = false;
  std::vector<std::string> header_lines;  ///< Written as they are, before anything else.
  std::string date_pattern;
  std::string timestamp_pattern;

  /// Fails if the options contradict each other.
  void check() const;
};

void to_json(Json& json, const DelimitedOptions& options);
void from_json(const Json& json, DelimitedOptions& options);

}  // namespace millrace
