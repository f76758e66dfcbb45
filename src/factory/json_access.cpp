#include "factory/json_access.h"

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
