#include "designer/documents.h"

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "designer/definition_files.h"
#include "designer/json_patch.h"
#include "designer/masked_secrets.h"
#include "designer/store_browser.h"
#include "factory/arm_template.h"
#include "factory/implied_services.h"
#include "factory/json_access.h"
#include "pipeline_expressions/value.h"
#include "stores/wildcards.h"

namespace millrace::designer {
namespace {

namespace fs = std::filesystem;
using pipeline_expressions::parse_json;

std::string digest(const std::string& text) { return DefinitionFile{.text = text}.version(); }

Json parsed_properties(const std::string& text) {
  Json properties = parse_json(text);
  if (!properties.is_object()) throw Error("bad-request", "a definition's `properties` must be an object");
  return properties;
}

/// A factory's own file may have none.
SpeltJson& properties_in(SpeltJson& definition) {
  auto& members = definition.children;
  auto found = std::ranges::find(members, "properties", &SpeltJson::key);
  if (found == members.end())
    found = std::ranges::find_if(members, [](const auto& each) { return equal_ignoring_case(each.key, "properties"); });
  if (found != members.end()) return *found;
  members.push_back({.kind = SpeltJson::Kind::object, .text = "{}", .key = "properties"});
  return members.back();
}

std::string shown_text(const std::string& definition_text) {
  SpeltJson definition = spelling_of(definition_text);
  SpeltJson& properties = properties_in(definition);
  properties.take_strings(with_secrets_masked(parse_json(properties.text)));
  return properties.compact();
}

/// `definition_text` with the `properties` that the page sent.
std::string edited_text(const std::string& definition_text, const std::string& sent) {
  SpeltJson definition = spelling_of(definition_text);
  SpeltJson& properties = properties_in(definition);
  const Json restored = with_secrets_restored(parsed_properties(sent), parse_json(properties.text));
  SpeltJson edited = spelling_of(sent);
  edited.take_strings(restored);
  if (edited.compact() == properties.compact()) return definition_text;
  edited.key = properties.key;
  properties = std::move(edited);
  return patched_json(definition_text, definition);
}

/// As Data Factory lays out its files.
std::string new_text(const std::string& name, const std::string& sent) {
  return edited_text(fmt::format("{{\n\t\"name\": {},\n\t\"properties\": null\n}}", json_string(name)), sent);
}

std::optional<DefinitionFile> file_of(const Factory& factory, ResourceKind kind, const std::string& name) {
  const Resource* resource = factory.find(kind, name);
  if (resource == nullptr || is_implied(*resource)) return std::nullopt;
  return read_definition_file(factory, resource->file);
}

Draft draft_of(const Factory& factory, const Json& sent) {
  Draft draft{.kind = kind_named(text_property(sent, "kind")), .name = text_property(sent, "name")};
  const std::string text = text_property(sent, "text");
  draft.properties = parsed_properties(text);
  try {
    if (const auto file = file_of(factory, draft.kind, draft.name)) draft.text = edited_text(file->text, text);
  } catch (const Error&) {
    // It cannot be saved as it is, which a save will say. Until then it is taken as it was sent.
    return draft;
  }
  if (!draft.text.empty()) draft.properties = property(parse_json(draft.text), "properties");
  return draft;
}

}  // namespace

Json list_documents(const Workspace& workspace) {
  const Factory& factory = workspace.factory;
  // Taken first, so that a change made while the files are read is noticed later.
  const std::string stamp = stamp_of(factory);
  Json resources = Json::array();
  for (const ResourceKind kind : resource_kinds) {
    const std::vector<const Resource*> readable = factory.readable(kind);
    for (const std::string& name : factory.names(kind)) {
      const auto found = std::ranges::find(readable, name, &Resource::name);
      const Resource unreadable;
      const Resource& resource = found == readable.end() ? unreadable : **found;
      if (is_implied(resource)) continue;
      resources.push_back({{"kind", folder_of(kind)},
                           {"name", name},
                           {"type", resource.type()},
                           {"folder", text_property(property(resource.properties, "folder"), "name")},
                           {"isBroken", found == readable.end()}});
    }
  }
  return {{"id", digest(canonical(factory.folder()).string() + (is_from_template(factory) ? workspace.name : ""))},
          {"name", workspace.name},
          {"isReadOnly", is_from_template(factory)},
          {"stamp", stamp},
          {"resources", resources}};
}

std::string stamp_of(const Factory& factory) {
  std::vector<fs::path> files{factory.folder() / "connections.toml"};
  for (const ResourceKind kind : resource_kinds) {
    const fs::path folder = factory.folder() / folder_of(kind);
    const auto is_hidden = [](std::string_view name) { return name.starts_with('.'); };
    for (const std::string& path : match_paths(folder, "**/*.json", is_hidden)) files.push_back(folder / path);
  }
  std::ranges::sort(files);
  std::string facts;
  for (const fs::path& file : files) {
    std::error_code absent;
    facts += fmt::format("{} {} {}\n", file.string(), fs::file_size(file, absent),
                         fs::last_write_time(file, absent).time_since_epoch().count());
  }
  return digest(facts);
}

Json open_document(const Factory& factory, ResourceKind kind, const std::string& name) {
  const Resource& resource = factory.get(kind, name);
  const bool is_read_only = is_from_template(factory) || is_implied(resource);
  const DefinitionFile file = is_read_only ? DefinitionFile{.text = Json{{"properties", resource.properties}}.dump()}
                                           : read_definition_file(factory, resource.file);
  return {{"kind", folder_of(kind)},
          {"name", resource.name},
          {"version", file.version()},
          {"text", shown_text(file.text)},
          {"isReadOnly", is_read_only}};
}

Json save_document(const Factory& factory, ResourceKind kind, const std::string& name, const std::string& version,
                   const std::string& text) {
  const auto lock = lock_definitions(factory);
  const std::optional<DefinitionFile> before = file_of(factory, kind, name);
  const auto outcome = [](bool is_saved, const std::optional<DefinitionFile>& file) -> Json {
    return {{"isSaved", is_saved},
            {"version", file ? file->version() : ""},
            {"text", file ? shown_text(file->text) : "{}"}};
  };
  if (version != (before ? before->version() : "")) return outcome(false, before);
  DefinitionFile after = before ? *before : DefinitionFile{.path = new_definition_path(factory, kind, name)};
  after.text = before ? edited_text(before->text, text) : new_text(name, text);
  if (!before || after.text != before->text) write_definition_files({after});
  return outcome(true, after);
}

void create_document(const Workspace& workspace, ResourceKind kind, const std::string& name, const Json& properties) {
  create_document_from_text(workspace.factory, kind, name,
                            properties.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void create_document_from_text(const Factory& factory, ResourceKind kind, const std::string& name,
                               const std::string& text) {
  const auto lock = lock_definitions(factory);
  write_definition_files({DefinitionFile{new_definition_path(factory, kind, name), new_text(name, text)}});
}

std::shared_ptr<const Workspace> with_page_drafts(std::shared_ptr<const Workspace> saved, const Json& drafts) {
  if (drafts.empty()) return saved;
  std::vector<Draft> laid;
  for (const Json& sent : drafts) laid.push_back(draft_of(saved->factory, sent));
  std::erase_if(laid,
                [&](const Draft& draft) { return is_bound_as_defined(saved->connections, draft.kind, draft.name); });
  return with_drafts(*saved, laid);
}

}  // namespace millrace::designer
