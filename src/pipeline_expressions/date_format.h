#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline_expressions/culture.h"
#include "pipeline_expressions/timestamp.h"

namespace millrace::pipeline_expressions {

/// A standard or custom date format of .NET.
class DateFormat {
 public:
  /// A run of one letter, or literal text if there is no letter.
  struct Part {
    char letter = 0;
    std::size_t count = 0;
    std::string literal;
  };

  /// Fails on a format that is malformed.
  DateFormat(std::string_view format, const Culture& culture);

  std::string print(const Timestamp& timestamp) const;
  /// All of the text must match. An offset is converted to UTC.
  std::optional<Timestamp> parse(std::string_view text) const;

 private:
  void add_literal(char symbol);

  const Culture* culture_;
  std::vector<Part> parts_;
};

/// As `parse_timestamp`, with the culture's order of day and month, and its names.
std::optional<Timestamp> parse_timestamp(std::string_view text, const Culture& culture);

}  // namespace millrace::pipeline_expressions
