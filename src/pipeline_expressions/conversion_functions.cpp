#include <arrow/util/base64.h>
#include <arrow/util/uri.h>

#include "base/text.h"
#include "pipeline_expressions/function.h"
#include "pipeline_expressions/utf16.h"
#include "pipeline_expressions/value.h"
#include "pipeline_expressions/xml_values.h"

namespace millrace::pipeline_expressions {
namespace {

std::string from_base64(Arguments& call, std::string_view text) {
  if (auto bytes = decode_base64(text)) return *std::move(bytes);
  throw call.wrong(0, "Base64 text");
}

/// The first argument's bytes, or those of its text.
std::string plain_bytes(Arguments& call) {
  auto bytes = content_bytes(call.value(0));
  return bytes ? *std::move(bytes) : to_text(call.value(0));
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
  return content_value("application/octet-stream", bytes(call));
}

Json percent_encoded(Arguments& call) {
  const std::string bytes = plain_bytes(call);
  check_text_size(bytes.size());
  return arrow::util::UriEscape(bytes);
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
  if (is_xml_value(call.value(0))) return xml_to_json(plain_bytes(call));
  return call.value(0).is_string() || content_bytes(call.value(0)) ? parse_json(plain_bytes(call)) : call.value(0);
}

Json xml(Arguments& call) {
  if (!call.value(0).is_string() && !call.value(0).is_object()) throw call.wrong(0, "XML text or an object");
  return xml_value_of(call.value(0));
}

Json xpath(Arguments& call) {
  if (!is_xml_value(call.value(0))) throw call.wrong(0, "the result of xml()");
  return evaluate_xpath(plain_bytes(call), call.text(1));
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
      {"xml(value)", xml},
      {"xpath(document, path)", xpath},
  };
}

}  // namespace millrace::pipeline_expressions
