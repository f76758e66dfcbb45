#include "checks/factory_check.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/caught.h"
#include "checks/resource_checks.h"
#include "factory/implied_services.h"

namespace millrace {
namespace {

using enum ResourceKind;

void check_resource(Findings& findings, const std::shared_ptr<const Workspace>& workspace, bool executes) {
  const ResourceKind kind = findings.result().kind;
  try {
    if (kind == data_flow) check_data_flow(findings, *workspace, executes);
    if (kind == pipeline) check_pipeline(findings);
    if (kind == dataset) check_dataset(findings);
    if (kind == linked_service) check_linked_service(findings);
    if (kind == trigger) check_trigger(findings, workspace);
  } catch (const std::exception&) {
    findings.add(caught_diagnostic(), "");
  }
}

/// Tells each resource of what it reaches through its references.
class Linker {
 public:
  Linker(const Factory& definitions, std::vector<ResourceCheck>& results) : factory_(definitions), results_(results) {
    for (const ResourceCheck& result : results) own_.emplace(std::pair(result.kind, result.name), result);
  }

  void link() {
    for (ResourceCheck& result : results_) {
      if (result.uses.empty()) continue;
      Findings findings(factory_, factory_.get(result.kind, result.name), result);
      for (const ResourceUse& use : result.uses) link(findings, use);
    }
  }

 private:
  using Key = std::pair<ResourceKind, std::string>;

  /// The first is the one used.
  std::vector<const ResourceCheck*> reached_by(const ResourceUse& use) const {
    std::vector<const ResourceCheck*> reached;
    std::set<Key> seen;
    const auto visit = [&](const ResourceUse& next) {
      const auto found = own_.find({next.kind, next.name});
      if (found != own_.end() && seen.insert(found->first).second) reached.push_back(&found->second);
    };
    visit(use);
    for (std::size_t done = 0; done < reached.size();) std::ranges::for_each(reached[done++]->uses, visit);
    return reached;
  }

  void link(Findings& findings, const ResourceUse& use) const {
    const ResourceCheck& user = findings.result();
    bool is_broken = false;
    for (const ResourceCheck* reached : reached_by(use)) {
      if (reached->kind == user.kind && reached->name == user.name) {
        // A flow finds its own cycles, and a window may wait for earlier ones of a trigger that waits for it.
        if (user.kind == pipeline)
          findings.add(Error("cycle", "through this call, `{}` calls itself", user.name).diagnostic(), use.pointer);
        continue;
      }
      if (reached->status() == CheckStatus::error && !std::exchange(is_broken, true)) {
        findings.add(Error("broken-part", "a run would use the {} `{}`, which has errors", folder_of(reached->kind),
                           reached->name)
                         .as_warning(),
                     use.pointer);
      }
      if (user.kind == data_flow) continue;
      for (const std::string& need : reached->needs) {
        if (std::ranges::count(user.needs, need) > 0) continue;
        findings.add(findings.lack(need).note("in the {} `{}`", folder_of(reached->kind), reached->name).diagnostic(),
                     use.pointer);
      }
    }
  }

  const Factory& factory_;
  std::vector<ResourceCheck>& results_;
  /// As they were before any was told of another.
  std::map<Key, ResourceCheck> own_;
};

/// Nothing for a definition that has no checks of its own.
std::optional<ResourceCheck> own_check(const std::shared_ptr<const Workspace>& workspace, ResourceKind kind,
                                       const std::string& name, bool executes) {
  ResourceCheck result{kind, name};
  try {
    const Resource& resource = workspace->factory.get(kind, name);
    if (kind == factory || is_implied(resource)) return std::nullopt;
    result.file = resource.file;
    Findings findings(workspace->factory, resource, result);
    check_resource(findings, workspace, executes);
  } catch (const Error& unreadable) {
    result.file = unreadable.diagnostic().file;
    result.diagnostics.push_back(unreadable.diagnostic());
  }
  return result;
}

void link_and_sort(const Factory& definitions, std::vector<ResourceCheck>& results) {
  Linker(definitions, results).link();
  for (ResourceCheck& result : results) {
    std::ranges::stable_sort(result.diagnostics, {},
                             [](const Diagnostic& each) { return std::tie(each.severity, each.file, each.line); });
  }
}

}  // namespace

std::vector<ResourceCheck> check_factory(const std::shared_ptr<const Workspace>& workspace, bool executes) {
  std::vector<ResourceCheck> results;
  for (const ResourceKind kind : {factory, linked_service, dataset, data_flow, pipeline, trigger}) {
    for (const std::string& name : workspace->factory.names(kind)) {
      if (auto result = own_check(workspace, kind, name, executes)) results.push_back(std::move(*result));
    }
  }
  link_and_sort(workspace->factory, results);
  return results;
}

ResourceCheck check_definition(const std::shared_ptr<const Workspace>& workspace, ResourceKind kind,
                               const std::string& name) {
  std::vector<ResourceCheck> results;
  std::set<std::pair<ResourceKind, std::string>> seen;
  std::vector<ResourceUse> waiting{{kind, workspace->factory.get(kind, name).name}};
  while (!waiting.empty()) {
    const ResourceUse next = waiting.back();
    waiting.pop_back();
    if (!seen.emplace(next.kind, next.name).second) continue;
    auto result = own_check(workspace, next.kind, next.name, false);
    if (!result) continue;
    waiting.insert(waiting.end(), result->uses.begin(), result->uses.end());
    results.push_back(std::move(*result));
  }
  link_and_sort(workspace->factory, results);
  return results.empty() ? ResourceCheck{kind, name} : results.front();
}

}  // namespace millrace
