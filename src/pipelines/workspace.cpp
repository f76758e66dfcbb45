#include "pipelines/workspace.h"

#include "base/text.h"
#include "factory/json_access.h"

namespace millrace {
namespace {

std::string declared_type(const Factory& factory, const std::string& global_parameter) {
  for (const Resource* file : factory.readable(ResourceKind::factory)) {
    const Json& declaration = property(property(file->properties, "globalParameters"), global_parameter);
    if (!declaration.is_null()) return ascii_lower(text_property(declaration, "type"));
  }
  return "string";
}

/// A repository may lack the file that declares its global parameters, so an undeclared one is no error.
void set_global_parameter(Factory& factory, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0) throw Error("bad-call", "`--global` takes KEY=VALUE");
  const std::string name = assignment.substr(0, equals);
  const std::string type = declared_type(factory, name);
  const auto value = typed_value(assignment.substr(equals + 1), type);
  if (!value) throw Error("bad-parameter", "`--global {}` needs a value of type {}", name, type);
  factory.set_global_parameter(name, *value);
}

}  // namespace

Workspace::Workspace(const WorkspaceOptions& options)
    : factory(options.factory),
      connections(factory, options.data, options.connections, options.profile),
      name(options.factory_name) {
  for (const std::string& assignment : options.global_parameters) set_global_parameter(factory, assignment);
  if (!name.empty()) return;
  const std::vector<std::string> names = factory.names(ResourceKind::factory);
  name = names.empty() ? canonical(factory.folder()).filename().string() : names.front();
}

}  // namespace millrace
