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

std::string name_of(const Factory& factory, const WorkspaceOptions& options) {
  if (!options.factory_name.empty()) return options.factory_name;
  const std::vector<std::string> names = factory.names(ResourceKind::factory);
  return names.empty() ? canonical(factory.folder()).filename().string() : names.front();
}

std::shared_ptr<Workspace> copy_of(const Workspace& original, std::shared_ptr<const Factory> factory) {
  const WorkspaceOptions options{
      .data = original.connections.data(), .profile = original.connections.profile(), .factory_name = original.name};
  const auto copy = std::make_shared<Workspace>(std::move(factory), options, original.connections.bound());
  copy->mocks = original.mocks;
  copy->fenced_places = original.fenced_places;
  return copy;
}

}  // namespace

std::shared_ptr<const Factory> load_factory(const WorkspaceOptions& options) {
  auto factory = std::make_shared<Factory>(options.factory, options.may_be_empty);
  for (const std::string& assignment : options.global_parameters) set_global_parameter(*factory, assignment);
  return factory;
}

Workspace::Workspace(const WorkspaceOptions& options)
    : shared_factory(load_factory(options)),
      factory(*shared_factory),
      connections(factory, options.data, options.connections, options.profile),
      name(name_of(factory, options)) {}

Workspace::Workspace(std::shared_ptr<const Factory> loaded, const WorkspaceOptions& options, const Bindings& bindings)
    : shared_factory(std::move(loaded)),
      factory(*shared_factory),
      connections(factory, options.data, options.profile, bindings),
      name(name_of(factory, options)) {}

std::shared_ptr<const Workspace> with_drafts(const Workspace& saved, const std::vector<Draft>& drafts) {
  return copy_of(saved, std::make_shared<const Factory>(saved.factory, drafts));
}

std::vector<std::filesystem::path> places_of(const Connections& connections) {
  std::vector<std::filesystem::path> places{connections.factory().folder(), connections.data()};
  for (const auto& binding : connections.bound().services) {
    try {
      const ServiceBinding bound = connections.binding_of(binding.first);
      if (bound.kind == ServiceBinding::Kind::path) places.push_back(bound.path);
    } catch (const Error&) {
      continue;  // It lacks a variable, and so leads nowhere.
    }
  }
  return places;
}

std::shared_ptr<const Workspace> fenced(const Workspace& open) {
  const auto workspace = copy_of(open, open.shared_factory);
  workspace->fenced_places = places_of(open.connections);
  return workspace;
}

}  // namespace millrace
