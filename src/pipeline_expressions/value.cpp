#include "pipeline_expressions/value.h"

#include <arrow/util/base64.h>
#include <simdutf.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/diagnostic.h"
#include "base/limits.h"
#include "base/text.h"
#include "pipeline_expressions/utf16.h"

namespace millrace::pipeline_expressions {
namespace {

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  constexpr std::string_view white_space = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(white_space), text.size()));
  text = text.substr(0, text.find_last_not_of(white_space) + 1);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const char* end = std::to_address(text.end());
  const auto parsed = std::from_chars(std::to_address(text.begin()), end, number);
  if (parsed.ec != std::errc() || parsed.ptr != end || !std::isfinite(number)) return std::nullopt;
  return number;
}

/// The library can report depth to a callback, but then takes quadratic time over an array of objects.
void check_nesting(std::string_view json) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char symbol = json[at];
    in_string ^= symbol == '"';
    if (in_string) {
      at += symbol == '\\' ? 1 : 0;
    } else if (symbol == ']' || symbol == '}') {
      --depth;
    } else if ((symbol == '[' || symbol == '{') && ++depth > limits::nesting_depth) {
      throw Error("limit", "the JSON is nested more than {} deep", limits::nesting_depth);
    }
  }
}

/// The library's message, less its own numbering, and less the text last read, which may be a secret.
std::string cause_of(const Json::exception& failure) {
  std::string_view message = failure.what();
  const std::size_t dash = message.find(" - ");
  message.remove_prefix(dash != std::string_view::npos ? dash + 3 : message.find("] ") + 2);
  return std::string(message.substr(0, message.find("; last read")));
}

}  // namespace

std::string to_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_null()) return {};
  if (value.is_boolean()) return value.get<bool>() ? "True" : "False";
  if (value.is_number_float()) {
    std::string text = fmt::format("{}", value.get<double>());
    std::ranges::replace(text, 'e', 'E');
    return text;
  }
  if (const auto bytes = content_bytes(value)) return to_utf8(to_utf16(*bytes));
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json content_value(std::string_view type, std::string_view bytes) {
  return {{"$content-type", type}, {"$content", arrow::util::base64_encode(bytes)}};
}

std::optional<std::string> content_bytes(const Json& value) {
  if (value.size() != 2 || !value.contains("$content-type") || !value.contains("$content")) return std::nullopt;
  return decode_base64(to_text(value["$content"]));
}

std::optional<std::string> decode_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const simdutf::result decoded = simdutf::base64_to_binary(text.data(), text.size(), bytes.data());
  if (decoded.error != simdutf::SUCCESS) return std::nullopt;
  bytes.resize(decoded.count);
  return bytes;
}

std::string describe(const Json& value) {
  if (value.is_null()) return "null";
  if (value.is_structured()) return fmt::format("an {}", value.type_name());
  if (value.is_string()) return fmt::format("the string '{}'", abbreviated(to_text(value)));
  return fmt::format("the {} {}", value.type_name(), value.dump());
}

const Json* find_property(const Json& object, std::string_view name) {
  if (!object.is_object()) return nullptr;
  const Json* found = nullptr;
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    if (key == name) return &value;
    if (found == nullptr && equal_ignoring_case(key, name)) found = &value;
  }
  return found;
}

bool equal_values(const Json& left, const Json& right) {
  if (left.is_array() && right.is_array()) return std::ranges::equal(left, right, equal_values);
  if (!left.is_object() || !right.is_object()) return left == right;
  return left.size() == right.size() &&
         std::ranges::all_of(left.get_ref<const Json::object_t&>(), [&](const auto& property) {
           return right.contains(property.first) && equal_values(property.second, right.at(property.first));
         });
}

Json parse_json(std::string_view text) {
  check_nesting(text);
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& failure) {
    const std::int64_t line = 1 + std::ranges::count(text.substr(0, failure.byte - 1), '\n');
    throw Error("bad-json", "not valid JSON: {}", cause_of(failure)).in_file({}, line);
  } catch (const Json::exception& failure) {
    throw Error("bad-json", "not valid JSON: {}", cause_of(failure));
  }
}

std::optional<std::int64_t> parse_integer(std::string_view text) { return parse_number<std::int64_t>(text); }
std::optional<double> parse_float(std::string_view text) { return parse_number<double>(text); }

}  // namespace millrace::pipeline_expressions
