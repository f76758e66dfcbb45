#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "base/json.h"

namespace millrace {

enum class ResourceKind : std::uint8_t { data_flow, dataset, linked_service, pipeline, trigger, factory };

/// Its folder in the Git layout: `dataflow`, `linkedService`, ...
std::string_view folder_of(ResourceKind kind);

/// A file that people write, as UTF-8.
std::string read_definition_text(const std::string& file);

/// One definition file.
struct Resource {
  std::string name;
  std::string file;
  Json properties;
  /// Where it lies in a template, as a JSON pointer; empty if it has the file to itself.
  std::string pointer;

  /// `properties.type`, or empty.
  std::string type() const;
};

/// A definition that stands in for the one on disk, or is not on disk at all.
struct Draft {
  ResourceKind kind;
  std::string name;
  Json properties;
  /// What its file would hold. If it is empty, it is made from the rest.
  std::string text;
};

/// A folder in Data Factory's Git layout, or an ARM template. Each kind is read when first asked for, and a file that
/// cannot be read fails only those who need it. Threads may share a const one.
class Factory {
 public:
  /// Fails if `folder` is not a factory, unless it `may_be_empty` and holds none either.
  explicit Factory(std::filesystem::path folder, bool may_be_empty = false);
  Factory(const Factory& saved, std::span<const Draft> drafts);

  /// For a template, the folder that it lies in.
  const std::filesystem::path& folder() const { return folder_; }
  /// The text of a resource's `file`, which may lie in an archive.
  std::string text_of(const std::string& file) const;

  /// Names ignore case. Null if there is none; fails if its file cannot be read, or two files have the name.
  const Resource* find(ResourceKind kind, std::string_view name) const;
  /// Like `find`, but an unknown name is an error that suggests the nearest.
  const Resource& get(ResourceKind kind, std::string_view name) const;
  /// Sorted; those whose files cannot be read are included.
  std::vector<std::string> names(ResourceKind kind) const;
  /// The ones that can be read, sorted by name.
  std::vector<const Resource*> readable(ResourceKind kind) const;

  /// An object of name and value.
  Json global_parameters() const;
  /// In place of what the files say.
  void set_global_parameter(const std::string& name, Json value);

 private:
  struct Entry {
    Resource resource;
    std::optional<Error> failure;
  };
  /// By name in lower case.
  using Entries = std::map<std::string, Entry>;

  static Entries by_name(std::vector<Entry> entries);
  const Entries& entries(ResourceKind kind) const;

  std::filesystem::path folder_;
  std::map<std::string, std::string> template_texts_;  ///< By file. Empty for the Git layout.
  std::map<std::string, std::string> draft_texts_;
  Json given_global_parameters_ = Json::object();
  mutable std::mutex loading_;
  mutable std::map<ResourceKind, Entries> loaded_;
};

}  // namespace millrace
