#include "factory/factory.h"

#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

#include "base/limits.h"
#include "base/text.h"
#include "factory/arm_template.h"
#include "factory/implied_services.h"
#include "factory/json_access.h"
#include "pipeline_expressions/evaluate.h"
#include "pipeline_expressions/utf16.h"
#include "pipeline_expressions/value.h"
#include "stores/file.h"
#include "stores/link_fence.h"
#include "stores/system_error.h"
#include "stores/wildcards.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

struct KindNames {
  std::string_view folder;
  std::string_view noun;
};

/// In the order of `ResourceKind`.
constexpr auto kind_names = std::to_array<KindNames>({{"dataflow", "data flow"},
                                                      {"dataset", "dataset"},
                                                      {"linkedService", "linked service"},
                                                      {"pipeline", "pipeline"},
                                                      {"trigger", "trigger"},
                                                      {"factory", "factory"}});

const KindNames& names_of(ResourceKind kind) { return kind_names.at(static_cast<std::size_t>(kind)); }

/// Fills in what it can before it fails.
void read_resource(ResourceKind kind, Resource& resource) {
  const Json json = pipeline_expressions::parse_json(read_definition_text(resource.file));
  if (const std::string name = text_property(json, "name"); !name.empty()) resource.name = name;
  resource.properties = property(json, "properties");
  if (!resource.properties.is_object() && kind != ResourceKind::factory) {
    throw Error("bad-definition", "this is not a {}: it has no `properties` object", names_of(kind).noun);
  }
}

/// As paths from `folder`, sorted.
std::vector<std::string> definition_files(const fs::path& folder) {
  std::vector<std::string> paths =
      match_paths(folder, "**/*.json", [](std::string_view name) { return name.starts_with('.'); });
  std::ranges::sort(paths);
  return paths;
}

/// Only the few files that name a pool are parsed. One that cannot be read is reported by those who need it.
std::vector<Resource> sql_pools_in(const fs::path& factory) {
  std::vector<Resource> services;
  for (const ResourceKind kind : {ResourceKind::dataset, ResourceKind::pipeline, ResourceKind::data_flow}) {
    for (const std::string& path : definition_files(factory / names_of(kind).folder)) {
      const Resource user{.file = factory / names_of(kind).folder / path};
      std::set<std::string> pools;
      try {
        const std::string text = read_definition_text(user.file);
        if (text.find("SqlPoolReference") != std::string::npos)
          add_sql_pools(pipeline_expressions::parse_json(text), pools);
      } catch (const Error&) {
        continue;
      }
      for (const std::string& pool : pools) services.push_back(implied_service(pool, "AzureSqlDW", user));
    }
  }
  return services;
}

fs::path only_template_in(const fs::path& folder, bool may_be_empty) {
  const std::vector<fs::path> templates = templates_in(folder);
  if (templates.size() == 1) return templates.front();
  if (templates.size() > 1) {
    throw Error("not-a-factory", "this folder holds {} templates, each a factory of its own", templates.size())
        .in_file(folder)
        .hint("give one of them, such as {}", templates.front().string());
  }
  if (fs::is_directory(folder / "factory")) return {};
  Error error("not-a-factory", "this is neither a folder in Data Factory's Git layout nor a template");
  error.hint("give the folder that holds `dataflow`, `dataset` and `linkedService`");
  for (const std::string& name : names_in(folder)) {
    if (!is_git_layout(folder / name)) continue;
    error.hint("did you mean {}?", (folder / name).string());
    may_be_empty = false;
  }
  if (may_be_empty) return {};
  throw error.in_file(folder);
}

}  // namespace

bool is_git_layout(const fs::path& folder) {
  std::error_code ignored;
  // An export of templates has a folder `factory` too.
  return std::ranges::any_of(kind_names, [&](const KindNames& kind) {
    return kind.folder != "factory" && fs::is_directory(folder / kind.folder, ignored);
  });
}

std::string_view folder_of(ResourceKind kind) { return names_of(kind).folder; }

std::string read_definition_text(const std::string& file) {
  LinkFence::check(file);
  if (find_file(file).size > limits::value_bytes) {
    throw Error("limit", "the definition is over {} MiB", limits::value_bytes >> 20);
  }
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) throw file_error("read the file", file);
  std::string text = (std::ostringstream() << stream.rdbuf()).str();
  // Windows PowerShell saves UTF-16. The JSON parser itself skips the mark of UTF-8.
  if (!text.starts_with("\xFF\xFE") && !text.starts_with("\xFE\xFF")) return text;
  return pipeline_expressions::to_utf8({text.data(), static_cast<std::int32_t>(text.size()), "UTF-16"});
}

std::string Resource::type() const { return text_property(properties, "type"); }

Factory::Factory(fs::path folder, bool may_be_empty) : folder_(std::move(folder)) {
  std::error_code cause;
  if (!fs::exists(fs::status(folder_, cause))) throw file_error("read the factory", folder_, cause);
  if (is_git_layout(folder_)) return;
  const fs::path file = fs::is_directory(folder_) ? only_template_in(folder_, may_be_empty) : folder_;
  if (file.empty()) return;
  if (file == folder_) folder_ = file.has_parent_path() ? file.parent_path() : ".";
  LoadedTemplate loaded = load_template(file);
  template_texts_ = std::move(loaded.texts);
  std::map<ResourceKind, std::vector<Entry>> found;
  for (auto& [kind, resource, failure] : loaded.resources) found[kind].push_back({std::move(resource), failure});
  for (auto& [kind, entries] : found) loaded_[kind] = by_name(std::move(entries));
}

Factory::Factory(const Factory& saved, std::span<const Draft> drafts)
    : folder_(saved.folder_),
      template_texts_(saved.template_texts_),
      draft_texts_(saved.draft_texts_),
      given_global_parameters_(saved.given_global_parameters_) {
  {
    const std::scoped_lock lock(saved.loading_);
    loaded_ = saved.loaded_;
  }
  for (const Draft& draft : drafts) {
    const auto [place, is_loaded_now] = loaded_.try_emplace(draft.kind);
    if (is_loaded_now) place->second = saved.entries(draft.kind);
    Entry& entry = place->second[ascii_lower(draft.name)];
    const Resource& old = entry.resource;
    const bool has_file = !old.file.empty() && old.pointer.empty() && !is_implied(old);
    const std::string file = has_file ? old.file : (folder_ / folder_of(draft.kind) / (draft.name + ".json")).string();
    entry = {.resource = {.name = draft.name, .file = file, .properties = draft.properties}};
    const Json whole{{"name", draft.name}, {"properties", draft.properties}};
    draft_texts_[file] = draft.text.empty() ? whole.dump(4, ' ', false, Json::error_handler_t::replace) : draft.text;
  }
}

std::string Factory::text_of(const std::string& file) const {
  if (const auto draft = draft_texts_.find(file); draft != draft_texts_.end()) return draft->second;
  const auto found = template_texts_.find(file);
  return found == template_texts_.end() ? read_definition_text(file) : found->second;
}

Factory::Entries Factory::by_name(std::vector<Entry> entries) {
  std::ranges::stable_partition(entries, [](const Entry& entry) { return !entry.failure; });
  Entries named;
  for (Entry& entry : entries) {
    const auto [place, added] = named.try_emplace(ascii_lower(entry.resource.name));
    if (added) {
      place->second = std::move(entry);
    } else if (!entry.failure && !is_implied(entry.resource)) {
      place->second.failure = Error("duplicate-name", "two files define `{}`", entry.resource.name)
                                  .in_file(entry.resource.file)
                                  .note("the other is {}", place->second.resource.file)
                                  .hint("remove one, or change its `name`");
    }
  }
  return named;
}

const Factory::Entries& Factory::entries(ResourceKind kind) const {
  const std::scoped_lock lock(loading_);
  if (loaded_.contains(kind) || !template_texts_.empty()) return loaded_[kind];
  const fs::path folder = folder_ / names_of(kind).folder;
  std::vector<Entry> found;
  for (const fs::path path : definition_files(folder)) {
    Entry& entry = found.emplace_back(Entry{.resource = {.name = path.stem(), .file = folder / path}});
    try {
      read_resource(kind, entry.resource);
    } catch (Error& error) {
      entry.failure = error.in_file(entry.resource.file, error.diagnostic().line);
    }
  }
  if (kind == ResourceKind::linked_service) {
    for (Resource& pool : sql_pools_in(folder_)) found.push_back({std::move(pool)});
  }
  return loaded_[kind] = by_name(std::move(found));
}

const Resource* Factory::find(ResourceKind kind, std::string_view name) const {
  const auto found = entries(kind).find(ascii_lower(name));
  if (found == entries(kind).end()) return nullptr;
  const auto& [resource, failure] = found->second;
  if (failure) throw Error(*failure);
  return &resource;
}

const Resource& Factory::get(ResourceKind kind, std::string_view name) const {
  if (const Resource* resource = find(kind, name)) return *resource;
  Error error("unknown-resource", "the factory has no {} `{}`", names_of(kind).noun, name);
  for (const auto& [key, entry] : entries(kind)) {
    if (entry.failure) error.note("{} could not be read: {}", entry.resource.file, entry.failure->what());
  }
  if (template_texts_.empty()) error.in_file(folder_ / names_of(kind).folder);
  throw error.suggest(name, names(kind));
}

std::vector<std::string> Factory::names(ResourceKind kind) const {
  std::vector<std::string> names;
  for (const auto& [key, entry] : entries(kind)) names.push_back(entry.resource.name);
  return names;
}

std::vector<const Resource*> Factory::readable(ResourceKind kind) const {
  std::vector<const Resource*> resources;
  for (const auto& [key, entry] : entries(kind)) {
    if (!entry.failure) resources.push_back(&entry.resource);
  }
  return resources;
}

Json Factory::global_parameters() const {
  Json values = Json::object();
  for (const Resource* factory : readable(ResourceKind::factory)) {
    for (const auto& [name, declaration] : object_property(factory->properties, "globalParameters")) {
      const Json& value = property(declaration, "value");
      // A repository may keep a file for each environment, and nothing says which one is meant.
      const bool disputed = values.contains(name) && values[name] != value;
      values[name] = disputed ? pipeline_expressions::missing_value(
                                    fmt::format("the files in `factory` disagree on the global parameter `{}`", name),
                                    "keep only the file of the factory to run")
                              : value;
    }
  }
  values.update(given_global_parameters_);
  return values;
}

void Factory::set_global_parameter(const std::string& name, Json value) {
  given_global_parameters_[name] = std::move(value);
}

}  // namespace millrace
