#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "factory/factory.h"

/// Definitions are read leniently: names ignore case, and what is absent or of the wrong shape reads as empty.
namespace millrace {

const Json& property(const Json& object, std::string_view name);
std::string text_property(const Json& object, std::string_view name);
/// These also take text such as `"true"` and `"15"`, and fail on anything else.
bool flag_property(const Json& object, std::string_view name, bool fallback);
std::int64_t integer_property(const Json& object, std::string_view name, std::int64_t fallback);
const Json::object_t& object_property(const Json& object, std::string_view name);
const Json::array_t& array_property(const Json& object, std::string_view name);

/// Evaluates the pipeline expressions in a part of `resource`. A failure names the resource and its file.
Json evaluate_in(const Resource& resource, const Json& part, const Json& context);

}  // namespace millrace
