#include "designer/copy_mapper.h"
#include "designer/copy_schema.h"
#include "designer/dropped_file.h"
#include "designer/expression_help.h"
#include "designer/mapping_edits.h"
#include "designer/projection_fields.h"
#include "designer/transfers.h"
#include "factory/json_access.h"
#include "server/routes.h"

namespace millrace {
namespace {

using designer::ExpressionDialect;

const Json& site_of(const ApiCall& call) { return property(call.body, "site"); }
std::string text_of(const ApiCall& call, std::string_view name) { return text_property(call.body, name); }

ExpressionDialect dialect_of(const ApiCall& call) {
  return text_property(site_of(call), "language") == "flow" ? ExpressionDialect::flow : ExpressionDialect::pipeline;
}

std::unique_ptr<designer::ExpressionLanguage> language_of(const ApiCall& call) {
  return dialect_of(call) == ExpressionDialect::flow
             ? designer::flow_language_at(*call.workspace, site_of(call), call.settings.resources)
             : designer::pipeline_language_at(*call.workspace, site_of(call), call.runner.history());
}

Json complete(const ApiCall& call) {
  return designer::complete_expression(*language_of(call), dialect_of(call), text_of(call, "before"));
}

Json signature(const ApiCall& call) { return designer::signature_at(dialect_of(call), text_of(call, "before")); }

Json check_text(const ApiCall& call) {
  return designer::check_expression_text(*language_of(call), dialect_of(call), text_of(call, "text"));
}

Json mapping(const ApiCall& call) {
  designer::StepInput step(*call.workspace, site_of(call), call.settings.resources);
  const designer::MappingInput input(step);
  designer::ClauseEntries clause("mapColumn", text_of(call, "clause"));
  if (!call.body.contains("edit")) return designer::describe_mapping(input, clause);
  designer::edit_mapping(input, clause, call.body["edit"]);
  return {{"clause", clause.text()}};
}

Json unroll(const ApiCall& call) {
  if (call.body.contains("edit")) return {{"clause", designer::unroll_clause(call.body["edit"])}};
  designer::StepInput step(*call.workspace, site_of(call), call.settings.resources);
  return designer::describe_unroll(step, text_of(call, "clause"));
}

Json projection(const ApiCall& call) {
  const std::string clause = text_of(call, "clause");
  if (!call.body.contains("edit")) return designer::describe_projection(clause);
  const Json& edit = call.body["edit"];
  const Json fields = edit.contains("fields")
                          ? edit["fields"]
                          : designer::import_projection(*call.workspace, site_of(call), call.settings);
  return {{"clause", designer::projection_clause(text_property(edit, "name"), clause, fields)}};
}

Json copy_schema(const ApiCall& call) {
  return designer::import_copy_schema(*call.workspace, call.body, call.runner.history(), call.settings);
}

std::string dropped_file(const ApiCall& call) { return call.transfers.path_of(text_of(call, "id")); }

Json dropped_table(const ApiCall& call) {
  return designer::preview_dropped(dropped_file(call), property(call.body, "choices"), call.settings);
}

Json dropped_download(const ApiCall& call) {
  const auto [id, path] = call.transfers.reserve(text_of(call, "name"));
  const JobReport report =
      designer::convert_dropped(dropped_file(call), property(call.body, "choices"), path, call.settings);
  return {{"id", id}, {"rows", report.counts.sinks.at(0).rows}};
}

Json dropped_flow(const ApiCall& call) {
  designer::save_dropped_as_flow(*call.workspace, dropped_file(call), property(call.body, "choices"),
                                 text_of(call, "name"), text_of(call, "format"), call.settings);
  return Json::object();
}

}  // namespace

std::vector<ApiRoute> mapping_routes() {
  return {
      designer_route("expressions/complete", complete),
      designer_route("expressions/signature", signature),
      designer_route("expressions/check", check_text),
      designer_route("mapping/columns", mapping),
      designer_route("mapping/unroll", unroll),
      designer_route("mapping/projection", projection),
      designer_route("mapping/copySchema", copy_schema),
      designer_route("mapping/copy", [](const ApiCall& call) { return designer::map_copy(call.body); }),
      designer_route("dropped/table", dropped_table),
      designer_route("dropped/download", dropped_download),
      designer_route("dropped/flow", dropped_flow),
  };
}

}  // namespace millrace
