#include "factory/connections.h"

#include <arrow/util/uri.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "base/diagnostic.h"
#include "base/text.h"
#include "factory/accounts.h"
#include "factory/json_access.h"
#include "pipeline_expressions/value.h"
#include "stores/url.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

std::string environment_variable(const std::string& name, std::string_view purpose) {
  if (const char* value = std::getenv(name.c_str())) return value;
  throw Error("missing-secret", "the environment variable {} is not set", name).hint("set it to {}", purpose);
}

/// `api-key` becomes `API_KEY`.
std::string variable_spelling(std::string name) {
  for (char& symbol : name) {
    const auto byte = static_cast<unsigned char>(symbol);
    symbol = std::isalnum(byte) != 0 ? static_cast<char>(std::toupper(byte)) : '_';
  }
  return name;
}

void require_file_store(const Resource& service) {
  if (is_file_store(service)) return;
  throw Error("not-supported", "the linked service `{}` is of type {}, which is not supported yet", service.name,
              service.type())
      .in_file(service.file)
      .note("sources and sinks can be files in Blob Storage, Data Lake, S3 or a file share");
}

/// Empty where the account depends on a parameter that has no default.
std::string default_account_of(const Resource& service) {
  try {
    GivenParameters none;
    return account_of(service, parameter_values(service, {}, none));
  } catch (const Error&) {
    return {};
  }
}

std::vector<std::string> services_naming(const Factory& factory, const std::string& account) {
  std::vector<std::string> names;
  for (const Resource* service : factory.readable(ResourceKind::linked_service)) {
    if (is_file_store(*service) && default_account_of(*service) == account) names.push_back(service->name);
  }
  return names;
}

}  // namespace

Connections::Connections(const Factory& factory, const fs::path& data, std::span<const std::string> flags,
                         std::string profile)
    : factory_(&factory), data_(data.empty() ? factory.folder() / "data" : data), profile_(std::move(profile)) {
  const fs::path file = factory.folder() / "connections.toml";
  const Bindings in_file = read_bindings(file, profile_);
  try {
    bind(in_file);
  } catch (Error& error) {
    throw error.in_file(file);
  }
  bind(parse_bindings(flags));
}

void Connections::bind(const Bindings& bindings) {
  const auto spelt = [&](const std::string& name) { return factory_->get(ResourceKind::linked_service, name).name; };
  for (const auto& [name, other] : bindings.aliases) bound_.aliases[spelt(name)] = {spelt(other.text)};
  for (const auto& [name, target] : bindings.services) {
    bound_.aliases.erase(spelt(name));
    bound_.services[spelt(name)] = target;
    if (target.text == "local") bound_.services.erase(spelt(name));  // The stand-in, as if unbound.
  }
  for (const auto& [prefix, target] : bindings.urls) bound_.urls[normalize_url(prefix)] = target;
  for (const auto& [name, variable] : bindings.secrets) bound_.secrets[ascii_lower(name)] = variable;
}

const Resource& Connections::service_or_its_alias(const std::string& name) const {
  const Resource* service = &factory_->get(ResourceKind::linked_service, name);
  for (std::size_t steps = 0; bound_.aliases.contains(service->name); ++steps) {
    if (steps == bound_.aliases.size()) {
      throw Error("bad-connections", "the aliases of `{}` go round in a circle", name)
          .in_file(factory_->folder() / "connections.toml");
    }
    service = &factory_->get(ResourceKind::linked_service, bound_.aliases.at(service->name).text);
  }
  return *service;
}

std::string Connections::expanded(const std::string& text) const {
  std::string result;
  std::vector<std::string> values;
  std::size_t at = 0;
  for (std::size_t open = text.find("${"); text.find('}', open) != std::string::npos; open = text.find("${", at)) {
    const std::size_t close = text.find('}', open);
    values.push_back(environment_variable(text.substr(open + 2, close - open - 2), "what the binding needs there"));
    result += text.substr(at, open - at) + values.back();
    at = close + 1;
  }
  result += text.substr(at);
  // The parts of a folder's path are no secret, and messages need them.
  if (result.find("://") != std::string::npos) secrets_.add_strings_in(values);
  return result;
}

/// Messages never show the URL, which may hold a password.
fs::path Connections::bound_path(const Bindings::Target& target) const {
  const std::string url = expanded(target.text);
  for (const std::string_view prefix : {"file:///", "file://localhost/"}) {
    if (url.starts_with(prefix)) return "/" + arrow::util::UriUnescape(url.substr(prefix.size()));
  }
  if (url.find("://") == std::string::npos) return target.base / url;
  throw Error("not-supported", "a binding to a `{}` address is not supported yet", url.substr(0, url.find(':')))
      .hint("give a folder, or a URL that starts with file:///");
}

Route Connections::route_to(const Bindings::Target& target, const std::string& rest) const {
  const std::string text = expanded(target.text);
  if (!is_web_address(text)) return {.replies = bound_path(target), .path = rest};
  // A query in the target, such as a key, joins that of the request.
  std::string url = normalize_url(text);
  const std::string query = url.substr(std::min(url.find('?'), url.size()));
  url.resize(url.size() - query.size());
  if (url.ends_with('/') && rest.starts_with('/')) url.pop_back();
  url += rest;
  if (!query.empty()) url += (url.find('?') == std::string::npos ? "?" : "&") + query.substr(1);
  return {.url = normalize_url(url)};
}

std::optional<Route> Connections::route(const std::string& url) const {
  for (const auto& [prefix, target] : std::views::reverse(bound_.urls)) {
    if (const auto rest = after_prefix(url, prefix)) return route_to(target, *rest);
  }
  return std::nullopt;
}

std::optional<Route> Connections::route(const Resource& service, const std::string& path) const {
  const auto found = bound_.services.find(service_or_its_alias(service.name).name);
  if (found == bound_.services.end()) return std::nullopt;
  // Dot segments are resolved first, so that they cannot lead out of the target.
  const std::string origin = "http://localhost";
  return route_to(found->second, normalize_url(origin + path).substr(origin.size()));
}

bool Connections::is_bound_target(const std::string& url) const {
  const auto holds_url = [&](const auto& binding) {
    try {
      const std::string text = expanded(binding.second.text);
      return is_web_address(text) && after_prefix(shown_url(url), shown_url(normalize_url(text)));
    } catch (const Error&) {
      return false;  // A binding that lacks its variable fails only those who use it.
    }
  };
  return std::ranges::any_of(bound_.urls, holds_url) || std::ranges::any_of(bound_.services, holds_url);
}

std::string Connections::vault_secret(const std::string& vault, const std::string& name) const {
  auto found = bound_.secrets.find(ascii_lower(vault + "/" + name));
  if (found == bound_.secrets.end()) found = bound_.secrets.find(ascii_lower(name));
  std::string value = environment_variable(
      found == bound_.secrets.end() ? "MILLRACE_SECRET_" + variable_spelling(name) : found->second.text,
      fmt::format("the secret `{}` of the Key Vault `{}`", name, vault));
  secrets_.add(value);
  return value;
}

std::string Connections::token_for(const std::string& resource) const {
  std::string name = resource.substr(is_web_address(resource) ? resource.find("//") + 2 : 0);
  if (name.ends_with('/')) name.pop_back();
  std::string value = environment_variable("MILLRACE_TOKEN_" + variable_spelling(name), "a token for " + resource);
  secrets_.add(value);
  return value;
}

std::string Connections::secret(const Json& value) const {
  if (equal_ignoring_case(text_property(value, "type"), "AzureKeyVaultSecret")) {
    return vault_secret(text_property(property(value, "store"), "referenceName"), text_property(value, "secretName"));
  }
  std::string text = pipeline_expressions::to_text(is_secure_string(value) ? property(value, "value") : value);
  secrets_.add(text);
  return text;
}

Folder Connections::container(const Reference& service, const std::string& container, GivenParameters& given) const {
  return Folder(Folder(store_root(service, given)).resolve(container));
}

Folder Connections::container(const Dataset& dataset, GivenParameters& given) const {
  require_file_store(service_or_its_alias(dataset.linked_service.name));
  if (!dataset.location) throw Error("bad-definition", "the dataset has no `location`").in_file(dataset.file);
  return container(dataset.linked_service, dataset.location->container, given);
}

fs::path Connections::store_root(const Reference& service, GivenParameters& given) const {
  const Resource& resource = service_or_its_alias(service.name);
  require_file_store(resource);
  // What a dataset passes on was itself open to `-p`, perhaps for one stream alone, so it comes first.
  const Json parameters = parameter_values(resource, {.from_activity = service.parameters}, given);
  if (bound_.services.contains(resource.name)) return bound_path(bound_.services.at(resource.name));
  const std::string account = account_of(resource, parameters);
  if (account.empty()) return stand_in({resource.name});
  const std::vector<std::string> services = services_naming(*factory_, account);
  return services.empty() ? data_ / ("@" + arrow::util::UriEscape(account)) : stand_in(services);
}

fs::path Connections::stand_in(const std::vector<std::string>& services) const {
  const auto bound =
      std::ranges::find_if(services, [&](const std::string& name) { return bound_.services.contains(name); });
  if (bound != services.end()) return bound_path(bound_.services.at(*bound));
  std::vector<std::string> existing;
  for (const std::string& name : services) {
    const std::string folder = Folder(data_).resolve(name);
    std::error_code ignored;
    if (fs::is_directory(folder, ignored) && (existing.empty() || !fs::equivalent(folder, existing[0], ignored))) {
      existing.push_back(folder);
    }
  }
  if (existing.size() > 1) {
    throw Error("two-stand-ins", "both `{}` and `{}` stand in for the same account", existing[0], existing[1])
        .hint("merge them, or choose one with `--connect {}={}`", fs::path(existing[0]).filename().string(),
              existing[0]);
  }
  return existing.empty() ? Folder(data_).resolve(services.front()) : existing.front();
}

}  // namespace millrace
