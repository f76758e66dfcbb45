#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "factory/factory.h"

namespace millrace {

enum class CheckStatus : std::uint8_t { ok, needs, error };

/// A reference that leads somewhere.
struct ResourceUse {
  ResourceKind kind;
  std::string name;
  std::string pointer;
};

/// What `check` has to say of one definition.
struct ResourceCheck {
  ResourceKind kind;
  std::string name;
  std::string file;
  std::vector<Diagnostic> diagnostics;
  /// What a run would use and millrace lacks.
  std::vector<std::string> needs;
  std::vector<ResourceUse> uses;
  /// A flow that executes is sound whatever its stores; those who call it inherit its needs.
  bool executes = false;
  /// By the line and column of a diagnostic, the JSON pointer of the value that it is about.
  std::map<std::pair<std::int64_t, std::int64_t>, std::string> pointers;

  CheckStatus status() const;
};

/// Adds to a `ResourceCheck`, and gives each diagnostic its place in the JSON file. A pointer starts at the resource's
/// `properties`.
class Findings {
 public:
  /// All three outlive this.
  Findings(const Factory& factory, const Resource& resource, ResourceCheck& result)
      : factory_(factory), resource_(resource), result_(result) {}

  const Factory& factory() const { return factory_; }
  const Resource& resource() const { return resource_; }
  ResourceCheck& result() { return result_; }

  /// At the value that `pointer` names.
  void add(Diagnostic diagnostic, const std::string& pointer);
  /// Its line and column are those of the text in the string at `pointer`.
  void add_in_text(Diagnostic diagnostic, const std::string& pointer);
  /// Its place, if it has one, is in the script of this flow or of one that it calls.
  void add_in_script(Diagnostic diagnostic);

  /// The warning that millrace lacks `what`, which is recorded. It is still to be added.
  Error lack(const std::string& what);

 private:
  void keep(Diagnostic diagnostic, const std::string& pointer);
  std::shared_ptr<const SourceText> text_of(const Resource& resource);

  const Factory& factory_;
  const Resource& resource_;
  ResourceCheck& result_;
  std::shared_ptr<const SourceText> text_;
};

/// The pointer to a member or an item.
std::string pointer_to(const std::string& parent, std::string_view key);

/// The names that a message has between backticks.
std::vector<std::string> quoted_names(const Diagnostic& diagnostic);

bool is_same_finding(const Diagnostic& left, const Diagnostic& right);

}  // namespace millrace
