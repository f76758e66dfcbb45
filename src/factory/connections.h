#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "factory/dataset.h"
#include "factory/factory.h"
#include "factory/parameters.h"
#include "factory/reference.h"
#include "stores/folder.h"

namespace millrace {

/// Decides which local folder stands in for each linked service. Nothing is ever contacted.
///
/// A store is the folder DATA/SERVICE, shared by the services that name one account. An account that only the values
/// of a service's parameters name is DATA/@ACCOUNT.
class Connections {
 public:
  /// `data` is `--data`, or empty for FACTORY/data. `bindings` are the `SERVICE=URL` of `--connect`.
  /// `factory` must outlive this.
  Connections(const Factory& factory, const std::filesystem::path& data, std::span<const std::string> bindings);

  /// A container of a file store; with no `container`, the store's root. Fails on any other kind of service.
  /// The service's own parameters come from the reference, or from `-p`.
  Folder container(const Reference& service, const std::string& container, GivenParameters& given) const;

  /// The container that `dataset.location` is in. Fails on a dataset that is not files.
  Folder container(const Dataset& dataset, GivenParameters& given) const;

 private:
  std::filesystem::path store_root(const Reference& service, GivenParameters& given) const;
  std::filesystem::path stand_in(const std::vector<std::string>& services) const;

  const Factory* factory_;
  std::filesystem::path data_;
  std::map<std::string, std::filesystem::path> bound_;
};

}  // namespace millrace
