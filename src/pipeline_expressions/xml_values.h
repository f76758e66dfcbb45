#pragma once

#include <string>

#include "base/json.h"

/// XML in expressions. A document may not have a DTD, so nothing is fetched or expanded.
namespace millrace::pipeline_expressions {

bool is_xml_value(const Json& value);

/// From XML text, or from an object with one property.
Json xml_value_of(const Json& value);

/// As Json.NET maps it: attributes are `@name`, text beside them is `#text`, and repeated elements are an array.
Json xml_to_json(const std::string& text);

/// XPath 1.0. A node set gives an array of XML values, but for text nodes, which give strings.
Json evaluate_xpath(const std::string& text, const std::string& path);

}  // namespace millrace::pipeline_expressions
