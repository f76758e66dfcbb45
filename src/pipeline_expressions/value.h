#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/json.h"

namespace millrace::pipeline_expressions {

/// As `string()` and interpolation write it.
std::string to_text(const Json& value);

/// A binary or XML value: `{"$content-type": ..., "$content": BASE64}`.
Json content_value(std::string_view type, std::string_view bytes);
/// Nothing for any other value.
std::optional<std::string> content_bytes(const Json& value);
/// Nothing if `text` is not Base64.
std::optional<std::string> decode_base64(std::string_view text);

/// `the string 'abc'`, for messages.
std::string describe(const Json& value);

/// A property whose name may differ in case; null if there is none, or `object` is not an object.
const Json* find_property(const Json& object, std::string_view name);

/// Deep, and blind to the order of properties.
bool equal_values(const Json& left, const Json& right);

/// Fails, with the line, on text that is not JSON or is nested past the limit.
Json parse_json(std::string_view text);

/// Nothing unless all of the text, but for white space around it, is such a number.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_float(std::string_view text);

}  // namespace millrace::pipeline_expressions
