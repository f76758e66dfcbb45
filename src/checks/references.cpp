#include "checks/references.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "factory/accounts.h"
#include "factory/databases.h"
#include "factory/implied_services.h"
#include "factory/json_access.h"

namespace millrace {
namespace {

struct ReferenceForm {
  std::string_view type;
  std::string_view keys;
  ResourceKind kind;
};

constexpr auto reference_forms = std::to_array<ReferenceForm>({
    {"DatasetReference", "dataset inputs outputs", ResourceKind::dataset},
    {"LinkedServiceReference", "linkedServiceName linkedService", ResourceKind::linked_service},
    {"PipelineReference", "pipeline pipelineReference", ResourceKind::pipeline},
    {"DataFlowReference", "dataflow flowlet udfLibraries", ResourceKind::data_flow},
    {"TriggerReference", "referenceTrigger", ResourceKind::trigger},
});

/// A designer leaves a value behind when its parameter is removed, and the service runs on.
void check_passed_parameters(Findings& findings, const Resource& target, const Json& reference,
                             const std::string& pointer) {
  std::vector<std::string> names;
  for (const auto& [name, declaration] : object_property(target.properties, "parameters")) names.push_back(name);
  for (const auto& [name, value] : object_property(reference, "parameters")) {
    if (!property(property(target.properties, "parameters"), name).is_null()) continue;
    findings.add(
        Error("unknown-parameter", "`{}` has no parameter `{}`", target.name, name).suggest(name, names).as_warning(),
        pointer_to(pointer + "/parameters", name));
  }
}

/// A flow's datasets get their values from the activity that calls the flow.
void check_unset_parameters(Findings& findings, const Resource& dataset, const Json& reference,
                            const std::string& pointer) {
  for (const auto& [name, declaration] : object_property(dataset.properties, "parameters")) {
    const bool is_passed = !property(property(reference, "parameters"), name).is_null();
    if (is_passed || !property(declaration, "defaultValue").is_null()) continue;
    findings.add(
        Error("missing-parameter", "the parameter `{}` of `{}` gets no value", name, dataset.name).as_warning(),
        pointer);
  }
}

}  // namespace

void check_reference(Findings& findings, ResourceKind kind, const Json& reference, const std::string& pointer) {
  const Json& written = reference.is_string() ? reference : property(reference, "referenceName");
  const std::string name = written.is_string() ? written.get<std::string>() : "";
  if (written.is_object() || name.starts_with('@')) return;  // A run chooses it.
  const std::string name_pointer = pointer + "/referenceName";
  const Factory& factory = findings.factory();
  try {
    const Resource& target = factory.get(kind, name);
    findings.result().uses.push_back({kind, target.name, name_pointer});
    if (kind != ResourceKind::data_flow && !is_implied(target))
      check_passed_parameters(findings, target, reference, pointer);
    if (kind == ResourceKind::dataset && findings.result().kind == ResourceKind::pipeline)
      check_unset_parameters(findings, target, reference, name_pointer);
  } catch (const Error& error) {
    const bool is_absent = error.diagnostic().code == "unknown-resource";
    findings.add(is_absent ? error.diagnostic()
                           : Error("bad-reference", "`{}` cannot be read: {}", name, error.what()).diagnostic(),
                 name_pointer);
  }
}

std::optional<ResourceKind> referenced_kind(const Json& object, std::string_view key) {
  if (property(object, "referenceName").is_null()) return std::nullopt;
  const std::string type = text_property(object, "type");
  const auto* form = std::ranges::find_if(reference_forms, [&](const ReferenceForm& each) {
    return type.empty() ? std::ranges::count(split_text(each.keys, ' '), key) > 0
                        : equal_ignoring_case(type, each.type);
  });
  return form == reference_forms.end() ? std::nullopt : std::optional(form->kind);
}

void check_if_reference(Findings& findings, const Json& object, std::string_view key, const std::string& pointer) {
  if (const auto kind = referenced_kind(object, key)) check_reference(findings, *kind, object, pointer);
}

bool is_known_service(const Resource& service) {
  constexpr auto others =
      std::to_array<std::string_view>({"", "httpserver", "restservice", "azurekeyvault", "azurefunction"});
  return is_file_store(service) || is_database(service) || std::ranges::count(others, ascii_lower(service.type())) > 0;
}

}  // namespace millrace
