#include "transforms/parse.h"

#include "engine/value_parser.h"
#include "transforms/derive.h"
#include "transforms/patterns.h"
#include "transforms/projection.h"
#include "transforms/registry.h"

namespace millrace {
namespace {

using Format = InputFormat::Kind;

/// Replaces the text at `position` with the value that it holds.
class ParseStep : public RowStep {
 public:
  ParseStep(int position, const InputFormat& format, const Field& field)
      : position_(position), format_(format), field_(field), parser_(format, field) {}

  void apply(Batch batch, std::int64_t /*first_row*/, const BatchHandler& emit) const override {
    batch.columns[position_] = parser_.parse(static_cast<const arrow::StringArray&>(*batch.columns[position_]));
    emit(std::move(batch));
  }

  Demand demand(const Demand& wanted) const override {
    Demand demand{wanted.usage};
    demand.usage.parts[position_] = Usage::everything();
    if (!wanted.unrolled.empty() && wanted.unrolled.front() != position_) demand.unrolled = wanted.unrolled;
    return demand;
  }

  Json to_json() const override {
    return {{"step", "parse"}, {"position", position_}, {"format", format_}, {"field", field_}};
  }

 private:
  int position_;
  InputFormat format_;
  Field field_;
  ValueParser parser_;
};

InputFormat format_of(const Arguments& arguments) {
  const std::string name = arguments.text("format");
  if (name != "json" && name != "xml" && name != "delimited") {
    throw Error("bad-option", "`format` is json, xml or delimited").at(arguments.span("format"));
  }
  return {.kind = name == "json"  ? Format::json
                  : name == "xml" ? Format::xml
                                  : Format::delimited,
          .delimited = {.delimiter = arguments.text("columnDelimiter"),
                        .quote = arguments.text("quoteChar"),
                        .escape = arguments.text("escapeChar"),
                        .header = arguments.flag("columnNamesAsHeader"),
                        .null_text = arguments.text("nullValue"),
                        .quoted_null = true},
          .xml = {.namespaces = arguments.flag("namespaces")}};
}

void bind(Binding& binding) {
  const Stream& input = binding.inputs[0];
  const Scope scope = binding.scope(input);
  const InputFormat format = format_of(binding.arguments);
  std::vector<Derived> texts;
  std::vector<Field> fields;
  for (const script::Node* node : binding.arguments.others()) {
    if (node->kind != script::Kind::assignment || node->children[1].kind != script::Kind::typed) {
      throw Error("bad-argument", "`name = text ? type` was expected").at(node->span);
    }
    const script::Node& typed = node->children[1];
    const script::Node declaration{script::Kind::declaration, assigned_name(*node, scope), {typed.children[1]}};
    const Field& field = fields.emplace_back(declared_fields({declaration}, {}, format.kind == Format::xml)[0]);
    if (format.kind != Format::json && (field.is_leaf() || field.is_map || field.lists > 0)) {
      throw Error("wrong-type", "XML and delimited text parse to a structure").at(typed.children[1].span);
    }
    texts.push_back({{.name = fmt::format("text {}", texts.size()), .hidden = true},
                     {bind_expression_as(typed.children[0], scope, arrow::utf8())}});
  }
  Stream parsed = with_columns(binding, input, texts);
  std::vector<Derived> values;
  for (const Field& field : fields) {
    const std::size_t position = input.columns.size() + values.size();
    parsed = binding.then(parsed, std::make_shared<ParseStep>(static_cast<int>(position), format, field));
    parsed.columns[position].type = field.to_arrow()->type();
    values.push_back({{.name = field.name}, {parsed.column(position)}});
  }
  binding.output(with_columns(binding, parsed, values, texts.size()));
}

}  // namespace

StepPtr load_parse_step(const Json& json) {
  return std::make_shared<ParseStep>(json.at("position"), json.at("format"), json.at("field"));
}

Transformation parse_transformation() {
  using enum Option::Kind;
  return {.name = "parse",
          .doc =
              "Reads JSON, XML or delimited text out of a string. Malformed text gives null, a missing field is null, "
              "and extra fields are ignored. For XML, the type includes the root element.",
          .example = "events parse(doc = body ? (id as long, tags as string[]), format: 'json') ~> parsed",
          .options = {{"format", text, "`json`, `xml` or `delimited`.", "json"},
                      {"columnDelimiter", text, "Delimited text.", ","},
                      {"quoteChar", text, "Delimited text.", "\""},
                      {"escapeChar", text, "Delimited text.", "\\"},
                      {"nullValue", text, "Delimited text.", ""},
                      {"columnNamesAsHeader", boolean,
                       "A value of several lines starts with a header, which is skipped.", false},
                      {"namespaces", boolean, "XML, as for a source.", true},
                      {"documentForm", hint}},
          .bind = bind};
}

}  // namespace millrace
