#include <arrow/util/base64.h>
#include <arrow/util/uri.h>
#include <simdutf.h>

#include "base/text.h"
#include "pipeline_expressions/function.h"
#include "pipeline_expressions/utf16.h"
#include "pipeline_expressions/value.h"

namespace millrace::pipeline_expressions {
namespace {

std::string from_base64(Arguments& call, std::string_view text) {
  std::string bytes(text.size(), '\0');
  const simdutf::result decoded = simdutf::base64_to_binary(text.data(), text.size(), bytes.data());
  if (decoded.error != simdutf::SUCCESS) throw call.wrong(0, "Base64 text");
  bytes.resize(decoded.count);
  return bytes;
}

/// The first argument's bytes, whether it is a string or a binary value.
std::string plain_bytes(Arguments& call) {
  const Json* content = find_property(call.value(0), "$content");
  return content != nullptr ? from_base64(call, to_text(*content)) : call.text(0);
}

std::string base64_bytes(Arguments& call) { return from_base64(call, call.text(0)); }
std::string percent_bytes(Arguments& call) { return arrow::util::UriUnescape(call.text(0)); }

std::string data_uri_bytes(Arguments& call) {
  const std::string_view uri = call.text(0);
  const std::size_t comma = uri.find(',');
  if (!uri.starts_with("data:") || comma == std::string_view::npos) throw call.wrong(0, "a data URI");
  const std::string_view payload = uri.substr(comma + 1);
  return uri.substr(0, comma).ends_with(";base64") ? from_base64(call, payload) : arrow::util::UriUnescape(payload);
}

/// Bytes that are not UTF-8 become U+FFFD, as in .NET.
template <std::string (*bytes)(Arguments&)>
Json as_text(Arguments& call) {
  return to_utf8(to_utf16(bytes(call)));
}

Json base64(Arguments& call) {
  const std::string bytes = plain_bytes(call);
  check_text_size(bytes.size());
  return arrow::util::base64_encode(bytes);
}

template <std::string (*bytes)(Arguments&)>
Json as_binary(Arguments& call) {
  return {{"$content-type", "application/octet-stream"}, {"$content", arrow::util::base64_encode(bytes(call))}};
}

Json percent_encoded(Arguments& call) {
  check_text_size(call.text(0).size());
  return arrow::util::UriEscape(call.text(0));
}

Json to_boolean(Arguments& call) {
  const Json& value = call.value(0);
  if (value.is_number()) return value != 0;
  const std::string word = ascii_lower(to_text(value));
  if (word != "true" && word != "false") throw call.wrong(0, "a number, 'true' or 'false'");
  return word == "true";
}

Json to_integer(Arguments& call) {
  if (const auto number = parse_integer(to_text(call.value(0)))) return *number;
  throw call.wrong(0, "a whole number of 64 bits");
}

Json to_float(Arguments& call) {
  if (const auto number = parse_float(to_text(call.value(0)))) return *number;
  throw call.wrong(0, "a number");
}

Json to_string(Arguments& call) {
  std::string text = to_text(call.value(0));
  check_text_size(text.size());
  return text;
}

Json coalesce(Arguments& call) {
  for (std::size_t index = 0; index < call.size(); ++index) {
    if (!call.value(index).is_null()) return call.value(index);
  }
  return nullptr;
}

Json create_array(Arguments& call) {
  Json items = Json::array();
  for (std::size_t index = 0; index < call.size(); ++index) items.push_back(call.value(index));
  return items;
}

Json json(Arguments& call) {
  if (call.value(0).is_null()) return Json::object();
  return call.value(0).is_string() ? parse_json(call.text(0)) : call.value(0);
}

}  // namespace

std::vector<Function> conversion_functions() {
  return {
      {"array(value)", create_array},
      {"base64(text)", base64},
      {"base64ToBinary(text)", as_binary<base64_bytes>},
      {"base64ToString(text)", as_text<base64_bytes>},
      {"binary(text)", as_binary<plain_bytes>},
      {"bool(value)", to_boolean},
      {"coalesce(value, ...)", coalesce},
      {"createArray(value, ...)", create_array},
      {"dataUri(text)",
       [](Arguments& call) -> Json { return "data:text/plain;charset=utf-8;base64," + to_text(base64(call)); }},
      {"dataUriToBinary(uri)", as_binary<data_uri_bytes>},
      {"dataUriToString(uri)", as_text<data_uri_bytes>},
      {"decodeBase64(text)", as_text<base64_bytes>},
      {"decodeDataUri(uri)", as_binary<data_uri_bytes>},
      {"decodeUriComponent(text)", as_text<percent_bytes>},
      {"encodeUriComponent(text)", percent_encoded},
      {"float(value)", to_float},
      {"int(value)", to_integer},
      {"json(text)", json},
      {"string(value)", to_string},
      {"uriComponent(text)", percent_encoded},
      {"uriComponentToBinary(text)", as_binary<percent_bytes>},
      {"uriComponentToString(text)", as_text<percent_bytes>},
  };
}

}  // namespace millrace::pipeline_expressions
