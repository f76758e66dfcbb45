#include "factory/connections.h"

#include <arrow/util/uri.h>

#include <algorithm>

#include "base/diagnostic.h"
#include "factory/accounts.h"
#include "factory/json_access.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

/// Messages never show the URL, which may hold a password.
fs::path folder_in_binding(const std::string& service, const std::string& url) {
  for (const std::string_view prefix : {"file:///", "file://localhost/"}) {
    if (url.starts_with(prefix)) return "/" + arrow::util::UriUnescape(url.substr(prefix.size()));
  }
  if (url.find("://") == std::string::npos) return url;
  throw Error("not-supported", "binding `{}` to a `{}` address is not supported yet", service,
              url.substr(0, url.find(':')))
      .hint("give a folder, or a URL that starts with file:///");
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

Connections::Connections(const Factory& factory, const fs::path& data, std::span<const std::string> bindings)
    : factory_(&factory), data_(data.empty() ? factory.folder() / "data" : data) {
  for (const std::string& binding : bindings) {
    const std::size_t equals = binding.find('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == binding.size()) {
      throw Error("usage", "`--connect` takes SERVICE=FOLDER");
    }
    const Resource& service = factory.get(ResourceKind::linked_service, binding.substr(0, equals));
    const std::string url = binding.substr(equals + 1);
    if (url == "local") continue;  // The stand-in, as if unbound.
    require_file_store(service);
    bound_[service.name] = folder_in_binding(service.name, url);
  }
}

Folder Connections::container(const Reference& service, const std::string& container, GivenParameters& given) const {
  return Folder(Folder(store_root(service, given)).resolve(container));
}

Folder Connections::container(const Dataset& dataset, GivenParameters& given) const {
  require_file_store(factory_->get(ResourceKind::linked_service, dataset.linked_service.name));
  if (!dataset.location) throw Error("bad-definition", "the dataset has no `location`").in_file(dataset.file);
  return container(dataset.linked_service, dataset.location->container, given);
}

fs::path Connections::store_root(const Reference& service, GivenParameters& given) const {
  const Resource& resource = factory_->get(ResourceKind::linked_service, service.name);
  require_file_store(resource);
  // What a dataset passes on was itself open to `-p`, perhaps for one stream alone, so it comes first.
  const Json parameters = parameter_values(resource, {.from_activity = service.parameters}, given);
  if (bound_.contains(resource.name)) return bound_.at(resource.name);
  const std::string account = account_of(resource, parameters);
  if (account.empty()) return stand_in({resource.name});
  const std::vector<std::string> services = services_naming(*factory_, account);
  return services.empty() ? data_ / ("@" + arrow::util::UriEscape(account)) : stand_in(services);
}

fs::path Connections::stand_in(const std::vector<std::string>& services) const {
  const auto bound = std::ranges::find_if(services, [&](const std::string& name) { return bound_.contains(name); });
  if (bound != services.end()) return bound_.at(*bound);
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
