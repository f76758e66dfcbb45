#include "factory/flow_definition.h"

#include <fmt/ranges.h>

#include "base/text.h"
#include "factory/json_access.h"

namespace millrace {
namespace {

std::string script_of(const Resource& flow, const Json& definition) {
  std::vector<std::string> lines;
  for (const Json& line : array_property(definition, "scriptLines")) {
    if (!line.is_string()) throw Error("bad-definition", "`scriptLines` may hold only strings").in_file(flow.file);
    lines.push_back(line);
  }
  if (!lines.empty()) return fmt::to_string(fmt::join(lines, "\n"));
  const Json& script = property(definition, "script");
  if (!script.is_string() && !property(definition, "scriptLines").is_array()) {
    throw Error("bad-definition", "the data flow has neither `script` nor `scriptLines`").in_file(flow.file);
  }
  return text_property(definition, "script");
}

std::vector<StreamDefinition> streams_of(const Json& definition, std::string_view group) {
  std::vector<StreamDefinition> streams;
  for (const Json& entry : array_property(definition, group)) {
    streams.push_back({text_property(entry, "name"), Reference::from_json(property(entry, "dataset")),
                       Reference::from_json(property(entry, "linkedService")),
                       Reference::from_json(property(entry, "rejectedDataLinkedService"))});
  }
  return streams;
}

}  // namespace

const StreamDefinition* FlowDefinition::find_stream(std::string_view stream) const {
  const StreamDefinition* found = nullptr;
  for (const auto* group : {&sources, &sinks, &transformations}) {
    for (const StreamDefinition& entry : *group) {
      if (entry.name == stream) return &entry;
      if (found == nullptr && equal_ignoring_case(entry.name, stream)) found = &entry;
    }
  }
  return found;
}

FlowDefinition load_flow(const Factory& factory, std::string_view name) {
  const Resource& flow = factory.get(ResourceKind::data_flow, name);
  if (const std::string type = flow.type(); !type.empty() && !equal_ignoring_case(type, "MappingDataFlow")) {
    throw Error("not-supported", "`{}` is a {}, and only a MappingDataFlow can be run", flow.name, type)
        .in_file(flow.file);
  }
  const Json& definition = property(flow.properties, "typeProperties");
  return {.name = flow.name,
          .file = flow.file,
          // Lines in a diagnostic count from the start of the script, not of its file.
          .script = {flow.file + " (script)", script_of(flow, definition)},
          .sources = streams_of(definition, "sources"),
          .sinks = streams_of(definition, "sinks"),
          .transformations = streams_of(definition, "transformations")};
}

}  // namespace millrace
