#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "factory/bindings.h"
#include "factory/dataset.h"
#include "factory/factory.h"
#include "factory/parameters.h"
#include "factory/reference.h"
#include "factory/secrets.h"
#include "stores/folder.h"

namespace millrace {

/// Where a request for some address goes.
struct Route {
  std::string url;
  std::filesystem::path replies;  ///< In place of an address.
  std::string path;               ///< What to look up there.
};

/// Decides what stands for each linked service, address and secret. Nothing that is not bound is contacted.
/// Threads may share it.
///
/// A store is the folder DATA/SERVICE, shared by the services that name one account. An account that only the values
/// of a service's parameters name is DATA/@ACCOUNT.
class Connections {
 public:
  /// `data` is `--data`, or empty for FACTORY/data. `flags` are the `SERVICE=URL` of `--connect`, which come before
  /// FACTORY/connections.toml. `profile` is `--profile`, or empty. `factory` must outlive this.
  Connections(const Factory& factory, const std::filesystem::path& data, std::span<const std::string> flags,
              std::string profile = {});

  const std::filesystem::path& data() const { return data_; }
  const std::string& profile() const { return profile_; }
  /// Holds every secret that was read through this object. Callers add their own.
  Secrets& secrets() const { return secrets_; }

  /// A container of a file store; with no `container`, the store's root. Fails on any other kind of service.
  /// The service's own parameters come from the reference, or from `-p`.
  Folder container(const Reference& service, const std::string& container, GivenParameters& given) const;

  /// The container that `dataset.location` is in. Fails on a dataset that is not files.
  Folder container(const Dataset& dataset, GivenParameters& given) const;

  /// By the longest bound prefix of a normalized `url`; nothing if it is not bound.
  std::optional<Route> route(const std::string& url) const;
  /// For `path` below a linked service that is bound by name.
  std::optional<Route> route(const Resource& service, const std::string& path) const;
  /// Whether `url` lies under an address that something is bound to, so that a redirect may lead there.
  bool is_bound_target(const std::string& url) const;

  /// A Key Vault secret, from the environment. Fails, naming the variable, if that is not set.
  std::string vault_secret(const std::string& vault, const std::string& name) const;
  /// A bearer token for an Azure resource, from the environment likewise.
  std::string token_for(const std::string& resource) const;
  /// The text of a string, a `SecureString` or an `AzureKeyVaultSecret`, which is kept secret from now on.
  std::string secret(const Json& value) const;

 private:
  void bind(const Bindings& bindings);
  const Resource& service_or_its_alias(const std::string& name) const;
  std::string expanded(const std::string& text) const;
  std::filesystem::path bound_path(const Bindings::Target& target) const;
  Route route_to(const Bindings::Target& target, const std::string& rest) const;
  std::filesystem::path store_root(const Reference& service, GivenParameters& given) const;
  std::filesystem::path stand_in(const std::vector<std::string>& services) const;

  const Factory* factory_;
  std::filesystem::path data_;
  std::string profile_;
  /// Services are named as the factory spells them, prefixes are normalized, and secrets are in lower case.
  Bindings bound_;
  mutable Secrets secrets_;
};

}  // namespace millrace
