#include "designer/store_browser.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "designer/connectors.h"
#include "factory/accounts.h"
#include "factory/credentials.h"
#include "factory/databases.h"
#include "factory/json_access.h"
#include "formats/compression.h"
#include "stores/file_tree.h"
#include "stores/temporary_names.h"
#include "stores/url.h"
#include "stores/wildcards.h"
#include "types/value_text.h"

namespace millrace::designer {
namespace {

namespace fs = std::filesystem;
using Kind = ServiceBinding::Kind;

constexpr std::size_t most_entries = 500;
constexpr std::string_view database_extension = ".duckdb";

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::string shown_path(const Connections& connections, const fs::path& path) {
  const fs::path whole = fs::absolute(path).lexically_normal();
  const fs::path inside = whole.lexically_relative(fs::absolute(connections.factory().folder()).lexically_normal());
  return inside.empty() || *inside.begin() == ".." ? whole : inside;
}

/// The scheme and the host of a binding as it is written. A connection string gives nothing.
std::string shown_address(const std::string& target) {
  const auto text = without_credentials(target).get<std::string>();
  const std::size_t scheme_end = text.find("://");
  if (scheme_end == std::string::npos || text.find('=') < scheme_end) return {};
  const std::size_t start = std::max(scheme_end + 3, text.rfind('@') + 1);
  return text.substr(0, scheme_end + 3) + text.substr(start, text.find_first_of("/?#;&", start) - start);
}

ServiceBinding binding_with_stand_in(const Connections& connections, const Resource& service) {
  GivenParameters none;
  if (is_file_store(service)) return connections.locate({service.name}, none, {is_file_store, account_of, ""});
  if (!is_database(service)) return connections.binding_of(service.name);
  return connections.locate({service.name}, none, {is_database, database_named_by, database_extension});
}

Json state_without_stand_in(const Connections& connections, const Resource& service) {
  const ConnectorFamily family = connector_of(service).family;
  if (family == ConnectorFamily::vault) return {{"state", "environment"}};
  if (family == ConnectorFamily::unknown) return {{"state", "unsupported"}};
  const Json& settings = property(service.properties, "typeProperties");
  const std::string url = text_property(settings, "url") + text_property(settings, "functionAppUrl");
  const auto route = is_web_address(url) ? connections.route(normalize_url(url)) : std::nullopt;
  if (!route) return {{"state", "unbound"}};
  if (route->url.empty()) return {{"state", "path"}, {"place", shown_path(connections, route->replies)}};
  return {{"state", "address"}, {"place", shown_address(route->url)}};
}

Json bound_state(const Connections& connections, const Resource& service) {
  ServiceBinding binding = binding_with_stand_in(connections, service);
  if (binding.kind == Kind::defined) return {{"state", "defined"}};
  if (binding.kind == Kind::address) {
    const std::string& written = connections.bound().services.at(binding.service->name).text;
    return {{"state", "address"}, {"place", shown_address(written)}};
  }
  if (binding.path.empty() && binding.kind == Kind::unbound) return state_without_stand_in(connections, service);
  if (binding.path.empty()) binding.path = connections.data() / binding.service->name;
  return {{"state", binding.kind == Kind::path ? "path" : "standIn"},
          {"place", shown_path(connections, binding.path)},
          {"exists", is_there(binding.path)}};
}

Json described(const Resource& service) {
  const Connector connector = connector_of(service);
  return {{"name", service.name},
          {"type", service.type()},
          {"product", connector.product.empty() ? service.type() : std::string(connector.product)},
          {"family", family_name(connector.family)}};
}

std::string extension_of(const std::string& file) {
  return ascii_lower(fs::path(without_compression_extension(file)).extension().string());
}

std::string_view format_of_file(const std::string& file) {
  const std::string extension = extension_of(file);
  for (const FileKind& kind : file_kinds()) {
    if (!extension.empty() && std::ranges::count(split_text(kind.extensions, ' '), extension) > 0) return kind.type;
  }
  return {};
}

/// The container, if such a service has them, and the path in it.
std::pair<std::string, std::string> split_container(const Connector& connector, const std::string& path) {
  const std::string plain = normalize_store_path(path);
  if (connector.key.empty()) return {"", plain};
  const std::size_t slash = std::min(plain.find('/'), plain.size());
  return {plain.substr(0, slash), plain.substr(std::min(slash + 1, plain.size()))};
}

Json list_files(const Connections& connections, const Resource& service, const std::string& path,
                const std::string& search) {
  const auto [container, below] = split_container(connector_of(service), path);
  GivenParameters none;
  const std::string folder = connections.container({service.name}, container, none).resolve(below);
  const auto tree = FileTree::holding(folder);
  std::vector<std::string> names = tree->names(folder);
  std::erase_if(names, [&](const std::string& name) {
    return name.starts_with('.') || is_temporary_name(name) || ascii_lower(name).find(search) == std::string::npos;
  });
  const std::size_t total = names.size();
  names.resize(std::min(total, most_entries));
  Json folders = Json::array();
  Json files = Json::array();
  for (const std::string& name : names) {
    const std::string place = fs::path(folder) / name;
    if (tree->is_folder(place)) {
      folders.push_back(name);
    } else if (tree->is_file(place)) {
      files.push_back({{"name", name}, {"size", tree->file(place).size}, {"format", format_of_file(name)}});
    }
  }
  return {{"folders", folders}, {"files", files}, {"leftOut", total - names.size()}};
}

Json list_tables(const Connections& connections, const Resource& service, const std::string& search,
                 const Resources& resources) {
  GivenParameters none;
  const DatabaseAddress address = database_of(connections, {service.name}, none);
  Json tables = Json::array();
  std::size_t left_out = 0;
  const bool is_absent = !connections.binding_of(service.name).is_real() && !is_there(address.url);
  const std::string sql =
      "SELECT TABLE_SCHEMA, TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE LOWER(TABLE_SCHEMA) NOT IN "
      "('information_schema', 'pg_catalog', 'sys', 'mysql', 'performance_schema') ORDER BY 1, 2";
  const std::vector<Batch> batches =
      is_absent ? std::vector<Batch>() : open_database(address, resources)->execute(sql).at(0).batches;
  for (const Batch& batch : batches) {
    const auto schemas = std::static_pointer_cast<arrow::StringArray>(column_to_text(batch.columns.at(0)));
    const auto names = std::static_pointer_cast<arrow::StringArray>(column_to_text(batch.columns.at(1)));
    for (std::int64_t row = 0; row < batch.rows; ++row) {
      const TableName table{schemas->GetString(row), names->GetString(row)};
      if (ascii_lower(table.shown()).find(search) == std::string::npos) continue;
      if (tables.size() < most_entries) {
        tables.push_back({{"schema", table.schema}, {"table", table.name}});
      } else {
        ++left_out;
      }
    }
  }
  return {{"tables", tables}, {"leftOut", left_out}};
}

void add_if_given(Json& object, std::string_view name, const std::string& text) {
  if (!text.empty()) object[std::string(name)] = text;
}

Json location_for(const Connector& connector, const Json& choice) {
  Json location{{"type", fmt::format("{}Location", connector.stem)}};
  const auto [container, folder] = split_container(connector, text_property(choice, "folder"));
  add_if_given(location, connector.key, container);
  add_if_given(location, "folderPath", folder);
  add_if_given(location, "fileName", text_property(choice, "file"));
  add_if_given(location, "relativeUrl", text_property(choice, "relativeUrl"));
  return location;
}

/// A quote is doubled, as most programs write it, and not escaped with Data Factory's backslash.
Json format_settings(std::string_view format, const std::string& file) {
  static const std::map<std::string, std::string> codecs{
      {"gzip", "gzip"}, {"bzip2", "bzip2"}, {"deflate", "deflate"}, {"zip", "ZipDeflate"}};
  const auto codec = codecs.find(compression_of_file(file));
  Json settings = Json::object();
  if (format == "DelimitedText") {
    const std::string extension = extension_of(file);
    settings = {{"columnDelimiter", extension == ".tsv" ? "\t" : (extension == ".psv" ? "|" : ",")},
                {"quoteChar", "\""},
                {"escapeChar", "\""},
                {"firstRowAsHeader", true}};
    if (codec != codecs.end()) settings["compressionCodec"] = codec->second;
  } else if (format == "Excel") {
    settings = {{"sheetIndex", 0}, {"firstRowAsHeader", true}};
  } else if (format == "Parquet") {
    settings["compressionCodec"] = "snappy";
  } else if ((format == "Json" || format == "Xml") && codec != codecs.end()) {
    settings["compression"]["type"] = codec->second;
  }
  return settings;
}

Json connection_state(const Connections& connections, const Resource& service) {
  Json state = described(service);
  try {
    state.update(bound_state(connections, service));
  } catch (const Error& error) {
    state.update({{"state", "undecided"}, {"problem", error.diagnostic().message}});
  }
  return connections.secrets().redact(state);
}

}  // namespace

bool is_bound_as_defined(const Connections& connections, ResourceKind kind, const std::string& name) {
  const auto is_it = [&](const auto& binding) {
    if (!equal_ignoring_case(binding.first, name)) return false;
    try {
      return connections.binding_of(binding.first).kind == Kind::defined;
    } catch (const Error&) {
      return false;  // It lacks a variable, and so leads nowhere.
    }
  };
  return kind == ResourceKind::linked_service && std::ranges::any_of(connections.bound().services, is_it);
}

void refuse_rebinding(const Connections& connections, ResourceKind kind, const std::string& name) {
  if (!is_bound_as_defined(connections, kind, name)) return;
  throw Error("conflict", "`{}` is bound as it is defined, so the designer cannot change it", name)
      .hint("edit its file, or start the server without that binding");
}

Json connection_states(const Connections& connections) {
  Json states = Json::array();
  std::set<std::string> places;
  std::set<std::string> names;
  for (const std::string& name : connections.factory().names(ResourceKind::linked_service)) {
    names.insert(ascii_lower(name));
  }
  for (const Resource* service : connections.factory().readable(ResourceKind::linked_service)) {
    states.push_back(connection_state(connections, *service));
    places.insert(text_property(states.back(), "place"));
  }
  for (const std::string& entry : names_in(connections.data())) {
    const fs::path path = connections.data() / entry;
    const bool is_embedded = entry.ends_with(database_extension);
    const std::string name = is_embedded ? path.stem().string() : entry;
    const std::string place = shown_path(connections, path);
    if (entry.starts_with('.') || entry.starts_with('@') || is_embedded == fs::is_directory(path)) continue;
    if (places.contains(place) || !names.insert(ascii_lower(name)).second) continue;
    Json state = described({.name = name, .properties = {{"type", is_embedded ? "AzureSqlDatabase" : "AzureBlobFS"}}});
    state.update({{"state", "standIn"}, {"place", place}, {"exists", true}, {"isNew", true}});
    states.push_back(std::move(state));
  }
  return states;
}

Json browse_store(const Connections& connections, const std::string& service, const std::string& path,
                  const std::string& search, const Resources& resources) {
  const Resource& resource = connections.factory().get(ResourceKind::linked_service, service);
  return is_database(resource) ? list_tables(connections, resource, ascii_lower(search), resources)
                               : list_files(connections, resource, path, ascii_lower(search));
}

Json changes_to_fit_service(const Resource& dataset, const Factory& factory) {
  const Connector connector = connector_of_dataset(factory, dataset);
  Json location = property(property(dataset.properties, "typeProperties"), "location");
  Json changes = Json::array();
  if (connector.stem.empty()) return changes;
  if (connector.family == ConnectorFamily::database && is_table({.type = dataset.type()})) {
    changes.push_back({{"path", Json::array({"type"})}, {"value", connector.stem}});
  } else if (connector.family == ConnectorFamily::files && location.is_object()) {
    location["type"] = fmt::format("{}Location", connector.stem);
    for (const Connector& other : connectors()) {
      const std::string key(other.key);
      if (connector.key.empty() || key == connector.key || !location.contains(key)) continue;
      const Json container = location.at(key);
      location.erase(key);
      location[std::string(connector.key)] = container;
    }
    changes.push_back({{"path", Json::array({"typeProperties", "location"})}, {"value", location}});
  }
  return changes;
}

Json dataset_properties(const Resource& service, const Json& choice) {
  const Connector connector = connector_of(service);
  if (connector.stem.empty()) {
    throw Error("not-supported", "the designer cannot make a dataset on a service of type {}", service.type())
        .hint("copy another dataset, and edit its JSON");
  }
  Json settings = Json::object();
  std::string_view type = connector.stem;
  if (connector.family == ConnectorFamily::files || connector.family == ConnectorFamily::http) {
    const FileKind* kind = find_file_kind(text_property(choice, "format"));
    if (kind == nullptr) throw Error("bad-request", "the dataset needs a format");
    type = kind->type;
    settings["location"] = location_for(connector, choice);
    settings.update(format_settings(type, text_property(choice, "file")));
  } else {
    for (const char* name : {"schema", "table", "relativeUrl"})
      add_if_given(settings, name, text_property(choice, name));
  }
  return {{"type", type},
          {"linkedServiceName", {{"referenceName", service.name}, {"type", "LinkedServiceReference"}}},
          {"annotations", Json::array()},
          {"typeProperties", settings}};
}

}  // namespace millrace::designer
