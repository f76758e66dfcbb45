#include "designer/document_names.h"

#include <algorithm>

#include "base/text.h"
#include "checks/references.h"
#include "designer/definition_files.h"
#include "designer/json_patch.h"
#include "factory/arm_template.h"
#include "factory/implied_services.h"
#include "factory/json_access.h"
#include "pipeline_expressions/value.h"
#include "stores/system_error.h"

namespace millrace::designer {
namespace {

namespace fs = std::filesystem;

struct ResourceRenaming {
  ResourceKind kind;
  std::string from;
  std::string to;

  /// Of what lies under `key`. False if it has no reference.
  bool apply(Json& part, const std::string& key) const {
    if (part.is_string()) return kind == ResourceKind::data_flow && key.starts_with("script") && apply_to_script(part);
    if (!part.is_structured()) return false;
    const bool may_refer = referenced_kind(part, key) == kind;
    bool refers = false;
    for (const auto& child : part.items()) {
      if (may_refer && equal_ignoring_case(child.key(), "referenceName") && child.value().is_string() &&
          equal_ignoring_case(child.value().get<std::string>(), from)) {
        child.value() = to;
        refers = true;
      }
      refers = apply(child.value(), part.is_array() ? key : child.key()) || refers;
    }
    return refers;
  }

  /// A step that calls a flowlet names it in the script too.
  bool apply_to_script(Json& script_text) const {
    const auto option = [](const std::string& name) { return "composition: '" + name + "'"; };
    auto& text = script_text.get_ref<std::string&>();
    bool refers = false;
    for (std::size_t at = 0; (at = text.find(option(from), at)) != std::string::npos; at += option(to).size()) {
      text.replace(at, option(from).size(), option(to));
      refers = true;
    }
    return refers;
  }
};

std::vector<std::pair<ResourceKind, const Resource*>> users_of(const Factory& factory, const ResourceRenaming& target) {
  std::vector<std::pair<ResourceKind, const Resource*>> users;
  for (const ResourceKind kind : resource_kinds) {
    for (const Resource* resource : factory.readable(kind)) {
      Json properties = resource->properties;
      const bool is_itself = kind == target.kind && resource->name == target.from;
      if (!is_itself && target.apply(properties, "")) users.emplace_back(kind, resource);
    }
  }
  return users;
}

/// With the references changed, and its own name if it `is_renamed`.
DefinitionFile renamed(DefinitionFile file, const ResourceRenaming& renaming, bool is_renamed) {
  Json definition = pipeline_expressions::parse_json(file.text);
  renaming.apply(definition, "");
  for (const auto& member : definition.items()) {
    if (is_renamed && equal_ignoring_case(member.key(), "name")) member.value() = renaming.to;
  }
  SpeltJson edited = spelling_of(file.text);
  edited.take_strings(definition);
  file.text = patched_json(file.text, edited);
  return file;
}

DefinitionFile own_file(const Factory& factory, const Resource& resource) {
  if (is_implied(resource)) throw Error("conflict", "`{}` has no file of its own", resource.name);
  return read_definition_file(factory, resource.file);
}

/// A binding of a service that is gone would keep the whole factory from opening.
void refuse_if_bound(const Workspace& workspace, ResourceKind kind, const std::string& name) {
  const Bindings& bound = workspace.connections.bound();
  const auto names_it = [&](const auto& alias) { return alias.first == name || alias.second.text == name; };
  if (kind != ResourceKind::linked_service) return;
  if (!bound.services.contains(name) && std::ranges::none_of(bound.aliases, names_it)) return;
  throw Error("conflict", "`{}` is bound by its name", name)
      .hint("first take it out of connections.toml, or of `--connect`");
}

std::vector<std::pair<fs::path, fs::path>> stand_in_moves(const fs::path& data, const ResourceRenaming& renaming) {
  std::vector<std::pair<fs::path, fs::path>> moves;
  if (renaming.kind != ResourceKind::linked_service) return moves;
  // It may be no name for a file, and so lead out of the folder.
  check_definition_name(renaming.from);
  for (const char* extension : {"", ".duckdb", ".duckdb.wal"}) {
    const fs::path from = data / (renaming.from + extension);
    const fs::path to = data / (renaming.to + extension);
    if (!exists(from)) continue;
    if (exists(to)) throw Error("conflict", "the stand-in cannot take the new name, which is in use").in_file(to);
    moves.emplace_back(from, to);
  }
  return moves;
}

}  // namespace

Json users_of_document(const Factory& factory, ResourceKind kind, const std::string& name) {
  Json users = Json::array();
  for (const auto& [user_kind, user] : users_of(factory, {kind, name, name})) {
    users.push_back({{"kind", folder_of(user_kind)}, {"name", user->name}});
  }
  const Resource& resource = factory.get(kind, name);
  const bool has_file = !is_from_template(factory) && exists(fs::path(resource.file));
  return {{"version", has_file ? own_file(factory, resource).version() : ""}, {"users", users}};
}

void rename_document(const Workspace& workspace, ResourceKind kind, const std::string& name, const std::string& to) {
  const Factory& factory = workspace.factory;
  const auto lock = lock_definitions(factory);
  const Resource& resource = factory.get(kind, name);
  if (to == resource.name) return;
  refuse_if_bound(workspace, kind, resource.name);
  const ResourceRenaming renaming{kind, resource.name, to};
  std::vector<DefinitionFile> files{renamed(own_file(factory, resource), renaming, true)};
  files.front().path = new_definition_path(factory, kind, to, resource.file);
  for (const auto& user : users_of(factory, renaming)) {
    files.push_back(renamed(own_file(factory, *user.second), renaming, false));
  }
  const auto moves = stand_in_moves(workspace.connections.data(), renaming);

  write_definition_files(files);
  if (files.front().path != resource.file) remove_definition_file(resource.file);
  for (const auto& [from, target] : moves) {
    std::error_code cause;
    fs::rename(from, target, cause);
    if (cause) throw file_error("rename the stand-in", from, cause);
  }
}

void duplicate_document(const Factory& factory, ResourceKind kind, const std::string& name, const std::string& to) {
  const auto lock = lock_definitions(factory);
  DefinitionFile copy = renamed(own_file(factory, factory.get(kind, name)), {kind, to, to}, true);
  copy.path = new_definition_path(factory, kind, to);
  write_definition_files({copy});
}

void delete_document(const Workspace& workspace, ResourceKind kind, const std::string& name,
                     const std::string& version) {
  const auto lock = lock_definitions(workspace.factory);
  const Resource& resource = workspace.factory.get(kind, name);
  refuse_if_bound(workspace, kind, resource.name);
  if (own_file(workspace.factory, resource).version() != version) {
    throw Error("conflict", "the file has changed on disk").in_file(resource.file).hint("look at it again first");
  }
  remove_definition_file(resource.file);
}

}  // namespace millrace::designer
