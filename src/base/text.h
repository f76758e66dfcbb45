#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {

/// Names of columns, options and functions ignore ASCII case.
std::string ascii_lower(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);

std::int64_t count_characters(std::string_view utf8);

/// The parts between separators, empty ones included.
std::vector<std::string> split_text(std::string_view text, char separator);

/// The candidate that `name` is most likely a misspelling of.
std::optional<std::string> nearest_name(std::string_view name, std::span<const std::string> candidates);

/// The start of a value, short enough for a message.
std::string abbreviated(std::string_view value);

/// Spells out control characters, so that users' text cannot steer a terminal.
std::string printable(std::string_view text);

}  // namespace millrace
