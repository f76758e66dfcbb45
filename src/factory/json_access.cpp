#include "factory/json_access.h"

#include "base/text.h"
#include "pipeline_expressions/evaluate.h"
#include "pipeline_expressions/value.h"

namespace millrace {

const Json& property(const Json& object, std::string_view name) {
  static const Json absent;
  const Json* found = pipeline_expressions::find_property(object, name);
  return found != nullptr ? *found : absent;
}

std::string text_property(const Json& object, std::string_view name) {
  return pipeline_expressions::to_text(property(object, name));
}

bool flag_property(const Json& object, std::string_view name, bool fallback) {
  const std::string text = ascii_lower(text_property(object, name));
  if (text.empty()) return fallback;
  if (text == "true" || text == "false") return text == "true";
  throw Error("bad-option", "`{}` is true or false, not `{}`", name, abbreviated(text));
}

std::int64_t integer_property(const Json& object, std::string_view name, std::int64_t fallback) {
  const std::string text = text_property(object, name);
  if (text.empty()) return fallback;
  if (const auto number = pipeline_expressions::parse_integer(text)) return *number;
  throw Error("bad-option", "`{}` is a whole number, not `{}`", name, abbreviated(text));
}

const Json::object_t& object_property(const Json& object, std::string_view name) {
  static const Json::object_t absent;
  const Json& found = property(object, name);
  return found.is_object() ? found.get_ref<const Json::object_t&>() : absent;
}

const Json::array_t& array_property(const Json& object, std::string_view name) {
  static const Json::array_t absent;
  const Json& found = property(object, name);
  return found.is_array() ? found.get_ref<const Json::array_t&>() : absent;
}

Json evaluate_in(const Resource& resource, const Json& part, const Json& context) {
  try {
    return pipeline_expressions::evaluate(part, context);
  } catch (Error& error) {
    error.note("the expression is in `{}`, defined in {}", resource.name, resource.file);
    throw;
  }
}

}  // namespace millrace
