#include "designer/projection_fields.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "designer/clause_entries.h"
#include "factory/flow_definition.h"
#include "factory/json_access.h"
#include "jobs/flow_parameters.h"
#include "pipeline_expressions/value.h"
#include "script/parser.h"
#include "script/printer.h"
#include "transforms/binder.h"
#include "types/type_names.h"

namespace millrace::designer {
namespace {

using script::Kind;
using script::Node;

Json field_of_type(const std::string& name, const Node& declared) {
  const Node* type = &declared;
  int lists = 0;
  for (; type->kind == Kind::array_type; type = type->children.data()) ++lists;
  std::vector<std::string_view> arguments;
  std::string format;
  Json fields = Json::array();
  for (const Node& child : type->children) {
    if (child.kind == Kind::declaration) {
      fields.push_back(field_of_type(child.text, child.children[0]));
    } else if (child.kind == Kind::string) {
      format = child.text;
    } else {
      arguments.push_back(child.span.text());
    }
  }
  return {{"name", name},
          {"type", type->kind == Kind::struct_type ? "struct"
                   : type->kind == Kind::map_type  ? "map"
                                                   : type->text},
          {"arguments", fmt::to_string(fmt::join(arguments, ","))},
          {"format", format},
          {"lists", lists},
          {"fields", std::move(fields)}};
}

Json field_declared_by(const Node& node) {
  if (node.kind != Kind::declaration) throw Error("bad-argument", "`name as type` was expected").at(node.span);
  return field_of_type(node.text, node.children[0]);
}

std::string declaration_of(const Json& field) {
  const std::string name = text_property(field, "name");
  if (name.empty() || name.find('}') != std::string::npos)
    throw Error("bad-name", "a script cannot name a field `{}`", name).hint("a name is not empty, and holds no `}}`");
  std::string type = text_property(field, "type");
  const std::string arguments = text_property(field, "arguments");
  if (type == "struct") {
    std::vector<std::string> inner;
    for (const Json& child : array_property(field, "fields")) inner.push_back(declaration_of(child));
    type = fmt::format("({})", fmt::join(inner, ", "));
  } else {
    if (!arguments.empty()) type = type == "map" ? "[" + arguments + "]" : type + "(" + arguments + ")";
    if (const std::string format = text_property(field, "format"); !format.empty())
      type += " " + script::string_literal(format);
    bind_type(script::parse_type({"type of " + name, type}));
  }
  constexpr std::int64_t most_lists = 32;
  for (auto lists = std::min(integer_property(field, "lists", 0), most_lists); lists > 0; --lists) type += "[]";
  return script_name(name) + " as " + type;
}

Json type_choices() {
  Json types = Json::array();
  for (const std::string& name : split_text(
           "string boolean byte short integer long float double decimal date timestamp binary struct map", ' ')) {
    const bool is_time = name == "date" || name == "timestamp";
    const TypePtr type = scalar_type_named(name);
    types.push_back({{"name", name},
                     {"arguments", name == "decimal" ? "18,2"
                                   : name == "map"   ? "string,string"
                                                     : ""},
                     {"takesFormat", is_time || name == "decimal" || (type && arrow::is_numeric(type->id()))}});
  }
  return types;
}

/// The source as if it had no projection, and were to read all there is. Whole numbers are given room to grow.
void make_it_survey(Node& source) {
  static const std::set<std::string> replaced{"allowschemadrift",      "validateschema", "inferdriftedcolumntypes",
                                              "preferredintegraltype", "enablecdc",      "skipinitialload"};
  std::erase_if(source.children, [](const Node& argument) {
    return argument.is_call("output") ||
           (argument.kind == Kind::option && replaced.contains(ascii_lower(argument.text)));
  });
  Node added = script::parse_expression(
      {"import", "source(allowSchemaDrift: true, inferDriftedColumnTypes: true, preferredIntegralType: 'long')"});
  std::ranges::move(added.children, std::back_inserter(source.children));
}

/// Text in a format of its own shows no type, so what the user has said of it stays.
void keep_formats(Json& imported, const Json& earlier) {
  for (Json& field : imported) {
    const auto known =
        std::find_if(earlier.begin(), earlier.end(), [&](const Json& old) { return old["name"] == field["name"]; });
    if (known == earlier.end()) continue;
    keep_formats(field["fields"], (*known)["fields"]);
    if (field["type"] != "string" || text_property(*known, "format").empty()) continue;
    for (const char* part : {"type", "arguments", "format"}) field[part] = (*known)[part];
  }
}

}  // namespace

Json describe_projection(const std::string& clause) {
  const ClauseEntries declarations("output", clause);
  Json fields = Json::array();
  for (const ClauseEntries::Entry& entry : declarations.all()) fields.push_back(field_declared_by(entry.node));
  return {{"fields", std::move(fields)}, {"types", type_choices()}};
}

std::string projection_clause(const std::string& name, const std::string& earlier, const Json& fields) {
  const ClauseEntries before(name, earlier);
  std::map<std::string, const ClauseEntries::Entry*> unchanged;
  for (const ClauseEntries::Entry& entry : before.all()) unchanged[field_declared_by(entry.node).dump()] = &entry;
  ClauseEntries clause = before;
  clause.clear();
  for (const Json& field : fields) {
    const auto known = unchanged.find(field.dump());
    known == unchanged.end() ? clause.append(declaration_of(field)) : clause.keep(*known->second);
  }
  return clause.text();
}

Json import_projection(const Workspace& workspace, const Json& site, const JobSettings& settings) {
  const FlowDefinition definition = load_flow(workspace.factory, text_property(site, "flow"));
  script::Script script = script::parse_script(definition.script);
  const std::string step = text_property(site, "step");
  const auto source = std::ranges::find_if(script.statements, [&](const script::Statement& statement) {
    return statement.name.text == step && statement.operation.text == "source";
  });
  if (source == script.statements.end()) throw Error("unknown-stream", "the flow has no source `{}`", step);
  const auto projection =
      std::ranges::find_if(source->operation.children, [](const Node& node) { return node.is_call("output"); });
  const Json earlier =
      describe_projection(projection == source->operation.children.end() ? "" : std::string(projection->span.text()));
  make_it_survey(source->operation);

  std::vector<std::string> assignments;
  for (const auto& [name, value] : object_property(site, "parameters"))
    assignments.push_back(name + "=" + pipeline_expressions::to_text(value));
  GivenParameters given(assignments);
  FlowEnvironment environment{.factory = workspace.factory,
                              .definition = definition,
                              .connections = workspace.connections,
                              .given = given,
                              .resources = settings.resources,
                              .context = flow_context(script, {}, given),
                              .is_preview = true};
  JobReport report;
  environment.run_now = [&](Plan plan, const BatchHandler& handle) {
    run_unwritten(std::move(plan), [&](const Batch& batch) { return handle(batch), true; }, settings, report);
  };
  BoundFlow flow;
  bind_flow(script, {step}, environment, flow);
  Json fields = Json::array();
  for (const Column& column : flow.streams.at(step).columns) {
    if (!column.hidden)
      fields.push_back(field_of_type(column.name, script::parse_type({column.name, type_name(*column.type)})));
  }
  keep_formats(fields, earlier["fields"]);
  return fields;
}

}  // namespace millrace::designer
