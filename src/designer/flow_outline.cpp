#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "designer/field_values.h"
#include "designer/flow_editing.h"
#include "designer/option_values.h"
#include "designer/step_shapes.h"
#include "factory/databases.h"
#include "factory/flow_script.h"
#include "factory/json_access.h"
#include "script/parser.h"
#include "transforms/registry.h"

namespace millrace::designer {
namespace {

using script::Node;
using script::Statement;

void add_caches(const Node& node, std::set<std::string>& caches) {
  if (node.kind == script::Kind::cached_lookup) caches.insert(node.text);
  for (const Node& child : node.children) add_caches(child, caches);
}

std::string referenced(const Json& entry, std::string_view key) {
  return text_property(property(entry, key), "referenceName");
}

/// A few words on what the step does: what it reads or writes, or the start of its arguments.
std::string summary_of(const Statement& statement, const Json& entry) {
  for (const char* key : {"dataset", "linkedService", "flowlet"}) {
    if (std::string name = referenced(entry, key); !name.empty()) return name;
  }
  const Node& operation = statement.operation;
  if (operation.text == "source" || operation.text == "sink") return option_text(operation, "store");
  std::string summary = option_text(operation, "by");
  for (const Node& argument : operation.children) {
    if (argument.kind == script::Kind::option || argument.span.text().find("ERROR_FUNCTION") != std::string::npos)
      continue;
    const bool is_list = argument.is_call("mapColumn") || argument.is_call("output");
    for (const Node& part : is_list ? std::span(argument.children) : std::span(&argument, 1)) {
      const bool is_sort_key = (part.is_call("asc") || part.is_call("desc")) && !part.children.empty();
      const Node& shown = is_sort_key || part.kind == script::Kind::assignment ? part.children[0] : part;
      summary.append(summary.empty() ? "" : ", ").append(shown.span.text()).append(part.is_call("desc") ? " ↓" : "");
    }
  }
  return abbreviated(summary);
}

/// `files`, `table`, `web`, `cache` or `none`; a file's format; and each of those after `inline-` if there is no
/// dataset.
std::set<std::string> sorts_of_store(const Factory& factory, const Statement& statement, const Json& entry) {
  if (option_text(statement.operation, "store") == "cache") return {"cache"};
  std::string format = option_text(statement.operation, "format");
  const std::string dataset = referenced(entry, "dataset");
  if (!dataset.empty()) {
    const auto datasets = factory.readable(ResourceKind::dataset);
    const auto found =
        std::ranges::find_if(datasets, [&](const Resource* each) { return equal_ignoring_case(each->name, dataset); });
    const std::string type = found == datasets.end() ? "" : (*found)->type();
    format = type == "DelimitedText" ? "delimited" : is_table({.type = type}) ? "table" : ascii_lower(type);
  } else if (referenced(entry, "linkedService").empty()) {
    return {"none"};
  }
  const bool is_in_database = format == "table" || format == "query" || format == "procedure";
  const std::string family = is_in_database ? "table" : format.starts_with("rest") ? "web" : "files";
  if (!dataset.empty()) return {format, family};
  return {format, family, "inline", "inline-" + format, "inline-" + family};
}

Json field_to_json(const StepField& field, Json value) {
  constexpr auto kinds = std::to_array<std::string_view>(
      {"flag",  "number",     "number",  "text",       "multiline", "choice", "texts",
       "pairs", "expression", "mapping", "projection", "unroll",    "rows",   "rows",
       "rows",  "rows",       "name",    "fileName",   "flowlet",   "store",  "service"});
  static_assert(kinds.size() == static_cast<std::size_t>(StepField::Kind::service) + 1);
  Json json{{"key", field.key},
            {"kind", kinds.at(static_cast<std::size_t>(field.kind))},
            {"label", field.label.json()},
            {"help", field.help.json()},
            {"value", std::move(value)}};
  if (field.kind <= StepField::Kind::expression) {
    json["fallback"] = field.is_inverted ? Json(field.fallback != true) : field.fallback;
    json["choices"] = choices_to_json(field.choices);
    json["isOurs"] = field.is_ours;
  } else if (field.shapes.empty()) {
    json["clause"] = field.clause;
    json["input"] = field.occurrence;
  } else {
    json["shapes"] = shapes_to_json(field.shapes);
    json["fewestRows"] = field.fewest_rows;
    if (field.most_rows > 0) json["mostRows"] = field.most_rows;
  }
  return json;
}

Json form_to_json(const Factory& factory, const FlowDraft& draft, const Statement& statement) {
  const StepForm form = form_of(statement);
  const std::set<std::string> sorts = sorts_of_store(factory, statement, draft.entry(statement.name.text));
  Json sections = Json::array();
  for (const StepSection& section : form.sections) {
    Json fields = Json::array();
    for (const StepField& field : section.fields) {
      Json value = read_field(draft, statement, form, field);
      const bool applies =
          std::ranges::any_of(field.applies_to, [&](const auto& sort) { return sorts.contains(sort); });
      if (applies || field.applies_to.empty() || !holds_nothing(value))
        fields.push_back(field_to_json(field, std::move(value)));
    }
    sections.push_back({{"title", section.title.json()}, {"fields", std::move(fields)}});
  }
  return {{"step", statement.name.text}, {"sections", std::move(sections)}};
}

Json steps_to_json(const FlowDraft& draft) {
  Json steps = Json::array();
  std::set<std::string> names;
  std::string_view text = draft.text();
  std::int64_t line = 1;
  std::size_t counted = 0;
  for (const Statement& statement : draft.script().statements) {
    const std::string& name = statement.name.text;
    if (!names.insert(name).second)
      throw Error("duplicate-stream", "two steps are named `{}`", name).at(statement.name.span);
    line += std::ranges::count(text.substr(counted, begin_of(statement) - counted), '\n');
    counted = begin_of(statement);
    std::set<std::string> caches;
    add_caches(statement.operation, caches);
    steps.push_back({{"name", name},
                     {"operation", statement.operation.text},
                     {"inputs", input_names(statement)},
                     {"outputs", streams_of(statement)},
                     {"caches", caches},
                     {"summary", summary_of(statement, draft.entry(name))},
                     {"line", line}});
    if (Json path = draft.entry_path(name); !path.is_null()) steps.back()["entry"] = std::move(path);
  }
  return steps;
}

}  // namespace

Json flow_palette() {
  constexpr std::size_t most_shown_inputs = 1000;
  Json steps = Json::array();
  for (const StepForm& form : step_forms()) {
    const script::Node operation{.text = form.operation};
    const Transformation& transformation = find_transformation(operation);
    // Only its caller feeds a flowlet's input.
    const std::size_t most = form.operation == "input" ? 0 : std::min(transformation.most_inputs, most_shown_inputs);
    steps.push_back({{"operation", form.operation},
                     {"label", form.label.json()},
                     {"about", form.about.json()},
                     {"group", form.group.json()},
                     {"fewestInputs", transformation.fewest_inputs},
                     {"mostInputs", most}});
  }
  return {{"steps", std::move(steps)}, {"parameterShapes", shapes_to_json(shapes::parameters())}};
}

Json outline_flow(const Factory& factory, const Json& request) {
  const Resource& flow = factory.get(ResourceKind::data_flow, text_property(request, "flow"));
  const FlowDraft draft(flow);
  const std::string type = ascii_lower(flow.type());
  const bool has_steps = type.empty() || type == "mappingdataflow" || type == "flowlet";
  Json outline{
      {"script", draft.text()}, {"hasCanvas", has_steps}, {"steps", Json::array()}, {"parameters", Json::array()}};
  try {
    if (type == "udflibrary") {
      script::parse_library({script_name_of(flow), draft.text()});
    } else if (!has_steps) {
      load_flow(factory, flow.name);  // It says why not.
    } else {
      outline["steps"] = steps_to_json(draft);
      outline["parameters"] = rows_to_json(read_parameters(draft.script()));
      if (const Statement* step = draft.find(text_property(request, "step")))
        outline["form"] = form_to_json(factory, draft, *step);
    }
  } catch (const Error& error) {
    outline["problem"] = diagnostic_in_script(error.diagnostic(), script_name_of(flow));
  }
  return outline;
}

Json diagnostic_in_script(const Diagnostic& diagnostic, const std::string& script_name) {
  Json json = diagnostic.to_json();
  if (diagnostic.file != script_name) return json;
  for (const char* key : {"file", "line", "column"}) json.erase(key);
  json["place"] = {{"line", diagnostic.line}, {"column", diagnostic.column}, {"length", diagnostic.underline}};
  return json;
}

}  // namespace millrace::designer
