#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/delimited/layout.h"

namespace millrace::delimited {

struct SampleRow {
  std::vector<std::string> fields;
  std::int64_t begin = 0;
  std::int64_t end = 0;
  bool after_blank_line = false;
};

struct Sample {
  std::vector<SampleRow> rows;
  bool stray_quotes = false;
  bool all_quoted = true;
  std::optional<Fault> fault;  ///< What ended it early.
};

/// The first rows from `begin`: `count` of them, or fewer if they are long.
Sample sample_rows(const TextInput& text, const Dialect& dialect, std::int64_t begin, std::int64_t end,
                   std::size_t count);

bool is_blank(std::string_view field);

/// Sets the layout's delimiter, and moves its start past any titles. Throws `Fault` if there are two ways to do so.
void detect_table(const TextInput& text, const DelimitedOptions& options, bool tabs_expected, Layout& layout);

}  // namespace millrace::delimited
