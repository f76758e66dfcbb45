#include "factory/parameters.h"

#include <fmt/ranges.h>

#include "base/diagnostic.h"
#include "base/text.h"
#include "factory/json_access.h"
#include "pipeline_expressions/evaluate.h"
#include "pipeline_expressions/value.h"

namespace millrace {
namespace {

namespace expressions = pipeline_expressions;

std::optional<Json> from_command(GivenParameters& given, const std::string& key, const std::string& type) {
  const auto text = given.take(key);
  if (!text) return std::nullopt;
  auto value = typed_value(*text, type);
  if (!value) {
    throw Error("bad-parameter", "`-p {}` needs a value of type {}, not `{}`", key, type, abbreviated(*text));
  }
  return value;
}

/// Definitions often write `"15"` for an integer.
std::optional<Json> from_definition(const Json& values, std::string_view name, const std::string& type) {
  const Json* value = expressions::find_property(values, name);
  if (value == nullptr) return std::nullopt;
  if (type == "securestring" && value->is_object()) return property(*value, "value");
  return value->is_string() ? typed_value(*value, type).value_or(*value) : *value;
}

Json missing(const Resource& resource, const std::string& name, const std::string& stream) {
  std::string hint = fmt::format("pass `-p {}=VALUE`", name);
  if (!stream.empty()) hint += fmt::format(", or `-p {}.{}=VALUE` for this stream alone", stream, name);
  return expressions::missing_value(fmt::format("the parameter `{}` of `{}` has no value", name, resource.name), hint);
}

}  // namespace

std::optional<Json> typed_value(const std::string& text, const std::string& type) {
  // Left to convert by itself, an empty optional would become a JSON null.
  const auto number = [](const auto& parsed) { return parsed ? std::optional<Json>(*parsed) : std::nullopt; };
  if (type == "int" || type == "integer") return number(expressions::parse_integer(text));
  if (type == "float") return number(expressions::parse_float(text));
  if (type == "bool" || type == "boolean") {
    const std::string word = ascii_lower(text);
    return word == "true" || word == "false" ? std::optional<Json>(word == "true") : std::nullopt;
  }
  if (type != "array" && type != "object") return Json(text);
  if (!Json::accept(text)) return std::nullopt;
  const Json value = expressions::parse_json(text);
  return value.type_name() == type ? std::optional<Json>(value) : std::nullopt;
}

GivenParameters::GivenParameters(std::span<const std::string> assignments) {
  for (const std::string& assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos || equals == 0) {
      throw Error("usage", "`-p {}` is not of the form KEY=VALUE", abbreviated(assignment));
    }
    const std::string key = assignment.substr(0, equals);
    given_[ascii_lower(key)] = {key, assignment.substr(equals + 1)};
  }
}

std::optional<std::string> GivenParameters::take(std::string_view key) {
  asked_.emplace(key);
  const auto found = given_.find(ascii_lower(key));
  if (found == given_.end()) return std::nullopt;
  found->second.used = true;
  return found->second.value;
}

void GivenParameters::forget_used() {
  std::erase_if(given_, [](const auto& entry) { return entry.second.used; });
}

std::vector<std::string> GivenParameters::unused_keys() const {
  std::vector<std::string> keys;
  for (const auto& [lower, given] : given_) {
    if (!given.used) keys.push_back(given.key);
  }
  return keys;
}

void GivenParameters::refuse_unused() const {
  const std::vector<std::string> unused = unused_keys();
  if (unused.empty()) return;
  const std::vector<std::string> known(asked_.begin(), asked_.end());
  Error error("unknown-parameter", "nothing in this run takes the parameter `{}`", unused.front());
  if (!known.empty()) error.note("it takes {}", fmt::to_string(fmt::join(known, ", ")));
  throw error.suggest(unused.front(), known);
}

Json parameter_values(const Resource& resource, const ParameterSources& sources, GivenParameters& given) {
  Json values = Json::object();
  for (const auto& [name, declaration] : object_property(resource.properties, "parameters")) {
    const std::string type = ascii_lower(text_property(declaration, "type"));
    std::optional<Json> value;
    if (!sources.stream.empty()) value = from_command(given, fmt::format("{}.{}", sources.stream, name), type);
    if (!value) value = from_definition(sources.from_activity, name, type);
    if (!value) value = from_command(given, name, type);
    if (!value) value = from_definition(sources.from_reference, name, type);
    if (!value) value = from_definition(declaration, "defaultValue", type);
    values[name] = value.value_or(missing(resource, name, sources.stream));
  }
  return values;
}

}  // namespace millrace
