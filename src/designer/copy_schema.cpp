#include "designer/copy_schema.h"

#include "designer/expression_scopes.h"
#include "factory/json_access.h"
#include "jobs/copy/copy_binder.h"
#include "jobs/copy/web_places.h"
#include "pipeline_expressions/evaluate.h"
#include "transforms/projection.h"
#include "types/type_names.h"

namespace millrace::designer {
namespace {

/// Evaluates settings as far as the sample scopes and the user's own values go.
class SettingValues {
 public:
  SettingValues(const Json& scopes, const Json& given) : scopes_(scopes), given_(given) {}

  Json of(const Json& part, const std::string& setting) {
    if (part.contains("value") && equal_ignoring_case(text_property(part, "type"), "Expression"))
      return of(part["value"], setting);
    if (part.is_string()) return of_text(part, setting);
    if (!part.is_structured()) return part;
    Json values = part;
    for (const auto& member : values.items())
      member.value() = of(member.value(), part.is_array() ? setting : member.key());
    return values;
  }

  const Json& needs() const { return needs_; }
  bool is_complete() const { return is_complete_; }

 private:
  std::optional<Json> sample_value(const std::string& text) const {
    try {
      Json value = pipeline_expressions::evaluate_string(text, scopes_);
      const bool rests_on_secret = value != text && value.dump().find(Secrets::mask) != std::string::npos;
      return rests_on_secret ? std::nullopt : std::make_optional(std::move(value));
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  Json of_text(const std::string& text, const std::string& setting) {
    if (std::optional<Json> value = sample_value(text)) return *std::move(value);
    needs_.push_back({{"setting", setting}, {"expression", text}});
    is_complete_ = is_complete_ && given_.contains(text);
    return given_.contains(text) ? given_[text] : Json();
  }

  const Json& scopes_;
  const Json& given_;
  Json needs_ = Json::array();
  bool is_complete_ = true;
};

std::vector<Field> fields_in(RowSource& rows, const Resources& resources) {
  Source& source = rows.source;
  const InputFormat& format = source.format;
  if (source.origin) return source.layout.row.fields;
  if (!format.has_documents()) {
    std::vector<Field> fields = flat_fields(format, source.files, {}, resources);
    for (std::size_t position = 0; format.has_text_cells() && !format.delimited.header && position < fields.size();
         ++position)
      fields[position].name = headerless_name(position, rows.schema);
    return fields;
  }
  Shape shape = survey_documents(format, source.files, {true, true, source.layout.null_texts}, {}, resources);
  const TypePreference types;
  const ShapeNode& row = format.kind == InputFormat::Kind::json ? shape.child(shape.top(), {}) : shape.top();
  add_drifted_fields(source.layout.row, row, source.layout, rows.detects_types ? &types : nullptr);
  return source.layout.row.fields;
}

}  // namespace

Json import_copy_schema(const Workspace& workspace, const Json& request, History& history,
                        const JobSettings& settings) {
  const Json& activity = property(request, "activity");
  const Json::array_t& inputs = array_property(activity, "inputs");
  if (inputs.empty()) throw Error("no-dataset", "the Copy has no source yet").hint("choose the dataset that it reads");
  const Json site{
      {"kind", "pipeline"}, {"name", property(request, "pipeline")}, {"activity", property(activity, "name")}};
  const SampleScopes scopes(workspace, site, history);
  Json written = object_property(property(activity, "typeProperties"), "source");
  written.erase("additionalColumns");
  SettingValues values(scopes.values, property(request, "values"));
  const Json dataset = values.of(inputs[0], "");
  const Json source = values.of(written, "");
  if (!values.is_complete()) return {{"needs", values.needs()}};

  GivenParameters none;
  const FactoryContext context{workspace.factory, workspace.connections, none};
  std::vector<Diagnostic> warnings;
  RowSource rows = rows_at(source_place_of(context, dataset, source, settings, warnings), source, context,
                           settings.resources, warnings);
  if (rows.source.files.empty()) throw Error("no-files", "the source finds no file to take the schema from");
  arrow::FieldVector columns;
  for (const Field& field : fields_in(rows, settings.resources)) columns.push_back(field.to_arrow());
  for (const RowSource::Added& partition : rows.added) columns.push_back(arrow::field(partition.name, arrow::utf8()));
  const InputFormat& format = rows.source.format;
  const Json schema{{"row", type_to_json(arrow::StructType(columns))},
                    {"hasDocuments", !rows.source.origin && format.has_documents()},
                    {"files", rows.stored_files}};
  return {{"schema", schema}};
}

}  // namespace millrace::designer
