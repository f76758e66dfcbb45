#include <algorithm>

#include "base/text.h"
#include "transforms/delta_table.h"
#include "transforms/departures.h"
#include "transforms/projection.h"
#include "transforms/registry.h"
#include "transforms/rehearsed_steps.h"
#include "transforms/source_files.h"
#include "transforms/source_table.h"
#include "transforms/stream_dataset.h"
#include "transforms/transaction.h"
#include "transforms/web_streams.h"
#include "types/type_names.h"

namespace millrace {
namespace {

using Format = InputFormat::Kind;

class SourceBinder {
 public:
  explicit SourceBinder(Binding& binding)
      : binding_(binding), arguments_(binding.arguments), environment_(binding.environment) {}

  void bind() {
    binding_.expect_only_options();
    const Dataset dataset = stream_dataset(binding_);
    is_in_database(dataset) ? bind_table(dataset) : bind_files();
    bind_stream();
  }

  void bind_given(GivenFiles given) {
    source_.format = std::move(given.format);
    source_.files = std::move(given.files);
    bind_namespaces();
    if (const std::string column = arguments_.text("rowUrlColumn"); !column.empty()) {
      source_.labels.push_back({.name = column, .type = arrow::utf8()});
      for (SourceFile& file : source_.files)
        file.labels = {"/" + std::filesystem::path(file.input.name()).filename().string()};
    }
    bind_stream();
  }

 private:
  void bind_stream() {
    source_.name = binding_.name();
    if (!source_.limit && arguments_.given("limit") && arguments_.value("limit") >= 0)
      source_.limit = arguments_.value("limit").get<std::int64_t>();
    std::ranges::copy(arguments_.texts("nullValues"), std::back_inserter(source_.layout.null_texts));
    bind_projection();
    const std::size_t declared = fields().size();
    source_.format.has_documents() ? fit_documents() : fit_flat_files();
    for (Field& field : std::span(fields()).subspan(declared)) {
      if (is_rest_ && field.name == "headers") field = reply_headers_field(field.name);
    }
    report_departures(binding_, source_, declared);

    Stream stream;
    for (const Field& field : fields()) {
      stream.columns.push_back(
          {field.name, field.to_arrow()->type(), {}, source_.name, stream.columns.size() >= declared});
    }
    for (const Field& label : source_.labels) stream.columns.push_back({label.name, label.type, {}, source_.name});
    const SortKeys order = order_as_read(stored_order_, stored_fields_, fields());
    stream.is_sorted = !order.empty();
    stream.node = binding_.flow.graph.add(std::move(source_), order);
    if (trusts_projection_) stream.may_drift.insert(stream.node);
    if (arguments_.given("commitInterval")) stream = with_commit_interval(binding_, stream);
    binding_.output(std::move(stream));
  }

  std::vector<Field>& fields() { return source_.layout.row.fields; }
  bool allows_drift() const { return arguments_.flag("allowSchemaDrift") || !has_projection_; }

  void bind_table(const Dataset& dataset) {
    SourceTable table = bind_source_table(binding_, dataset);
    source_ = std::move(table.source);
    stored_fields_ = std::exchange(fields(), {});
    stored_order_ = std::move(table.order);
  }

  void bind_files() {
    const FileSettings settings(binding_);
    is_rest_ = settings.is_rest();
    bind_format(settings);
    bind_source_files(binding_, settings, source_);
    if (environment_.rehearsal != nullptr && environment_.rehearsal->narrow_files)
      environment_.rehearsal->narrow_files(source_.files);
  }

  void bind_format(const FileSettings& settings) {
    InputFormat& format = source_.format = settings.input_format();
    if (arguments_.given("skipLines")) format.delimited.skip_lines = arguments_.value("skipLines");
    format.delimited.skip_footer = arguments_.value("skipFooter");
    if (arguments_.flag("detectLayout")) {
      format.delimited.detect_delimiter = !arguments_.given("columnDelimiter");
      format.delimited.detect_skip_lines = !arguments_.given("skipLines") && format.delimited.header;
      format.delimited.quoted_null = format.delimited.ignore_name_case = false;
    }
    bind_namespaces();
    const std::string validation = arguments_.text("validationMode");
    if (validation != "none" && validation != "dtd" && validation != "xsd") {
      throw Error("bad-option", "`validationMode` is none, dtd or xsd").at(arguments_.span("validationMode"));
    }
    format.xml.validation = validation == "dtd"   ? XmlValidation::dtd
                            : validation == "xsd" ? XmlValidation::xsd
                                                  : XmlValidation::none;
    if (format.kind == Format::xml && !settings.null_text().empty())
      source_.layout.null_texts.push_back(settings.null_text());
  }

  void bind_namespaces() {
    source_.format.xml.namespaces = arguments_.flag("namespaces");
    for (const auto& [uri, prefix] : arguments_.value("namespacePrefixes").items()) {
      source_.layout.namespace_prefixes[uri] = prefix;
    }
  }

  void bind_projection() {
    const script::Node* output = arguments_.clause("output");
    has_projection_ = output != nullptr && !output->children.empty();
    if (!has_projection_) return;
    const DefaultPatterns patterns{arguments_.texts("dateFormats"), arguments_.texts("timestampFormats")};
    fields() = declared_fields(output->children, patterns, source_.format.kind == Format::xml);
    // An imported projection lists the columns that come of a file's path, and gives their types.
    for (Field& label : source_.labels) {
      const auto declared = std::ranges::find(fields(), label.name, &Field::name);
      if (declared == fields().end()) continue;
      label = *declared;
      fields().erase(declared);
    }
  }

  TypePreference preference() const {
    const bool is_json = source_.format.kind == Format::json;
    return {.narrow_integers = !is_json && arguments_.text("preferredIntegralType") != "long",
            .doubles = !arguments_.text("preferredFractionalType").starts_with("decimal"),
            .dates = source_.format.has_text_cells()};
  }

  void fit_documents() {
    const bool validates = arguments_.flag("validateSchema") && !source_.files.empty();
    if (has_projection_ && !validates && !environment_.surveyed.contains(source_.name)) {
      trusts_projection_ = allows_drift();
      return;
    }
    const bool is_json = source_.format.kind == Format::json;
    const bool typed = is_json || arguments_.flag("inferDriftedColumnTypes");
    const SurveyOptions options{typed, true, source_.layout.null_texts};
    Shape shape =
        survey_documents(source_.format, source_.files, options, environment_.watcher, environment_.resources);
    const ShapeNode& row = is_json ? shape.child(shape.top(), {}) : shape.top();
    if (validates) {
      std::set<const Field*> found;
      for (const ShapeNode* child : row.children) found.insert(source_.layout.find(source_.layout.row, child->name));
      for (const Field& field : fields()) {
        if (!found.contains(&field)) report_missing({field.name});
      }
    }
    const TypePreference types = preference();
    if (allows_drift()) add_drifted_fields(source_.layout.row, row, source_.layout, typed ? &types : nullptr);
  }

  void fit_flat_files() {
    const bool by_position = source_.format.has_text_cells() && !source_.format.delimited.header;
    std::vector<Field> found = source_.origin
                                   ? stored_fields_
                                   : flat_fields(source_.format, source_.files, environment_.watcher,
                                                 environment_.resources, [&](const arrow::FieldVector& columns) {
                                                   if (!by_position) check_columns(columns);
                                                 });
    std::vector<std::string> missing;
    for (std::size_t position = 0; Field& field : fields()) {
      if (by_position) field.key = fmt::format("Column_{}", ++position);
      auto match = std::ranges::find(found, field.key, &Field::key);
      if (match == found.end()) {
        match =
            std::ranges::find_if(found, [&](const Field& other) { return equal_ignoring_case(other.key, field.key); });
      }
      // A flat file holds a nested value whole, so it is converted whole.
      field = {.name = field.name, .key = field.key, .type = field.to_arrow()->type(), .patterns = field.patterns};
      if (match != found.end()) {
        field.key = match->key;
        keep_precision(field, *match);
        found.erase(match);
      } else if (!source_.files.empty()) {
        missing.push_back(field.name);
      }
    }
    if (!missing.empty()) report_missing(missing);
    if (!allows_drift() || found.empty()) return;
    if (source_.format.has_text_cells() && arguments_.flag("inferDriftedColumnTypes")) {
      const Layout drifted{.row = {.fields = found}};
      const auto evidence = survey_flat_types(source_.format, source_.files, drifted, {true, true},
                                              environment_.watcher, environment_.resources);
      for (std::size_t column = 0; column < found.size(); ++column)
        found[column].type = evidence[column].type(preference());
    }
    std::ranges::move(found, std::back_inserter(fields()));
  }

  void check_columns(const arrow::FieldVector& columns) const {
    std::set<std::string> names;
    for (const auto& column : columns) names.insert(ascii_lower(column->name()));
    const std::vector<Field>& declared = source_.layout.row.fields;
    const auto is_absent = [&](const Field& field) { return !names.contains(ascii_lower(field.name)); };
    const auto absent = std::ranges::find_if(declared, is_absent);
    if (absent == declared.end()) return;
    if (arguments_.flag("validateSchema")) {
      throw Error("missing-column", "the file has no column `{}`", absent->name).note("validateSchema is true");
    }
    if (!std::ranges::all_of(declared, is_absent) || (allows_drift() && columns.size() > 1)) return;
    throw Error("bad-projection", "the file has none of the columns of source `{}`; its first is `{}`", source_.name,
                abbreviated(columns[0]->name()))
        .hint("check the file's delimiter and header against the dataset's");
  }

  /// A script has one name for all timestamps; the file's own unit and zone stay until an expression computes with
  /// them.
  static void keep_precision(Field& declared, const Field& stored) {
    if (declared.type->id() == arrow::Type::TIMESTAMP && stored.type->id() == arrow::Type::TIMESTAMP)
      declared.type = stored.type;
  }

  void report_missing(const std::vector<std::string>& names) const {
    const bool is_one = names.size() == 1;
    const std::string columns = fmt::format("{} `{}`", is_one ? "column" : "columns", fmt::join(names, "`, `"));
    Error missing = source_.origin
                        ? Error("missing-column", "source `{}` gives no {}", source_.name, columns)
                        : Error("missing-column", "no file of source `{}` has the {}", source_.name, columns);
    missing.at(arguments_.span());
    if (arguments_.flag("validateSchema")) throw missing.note("validateSchema is true");
    binding_.warn(missing.note("{} null on every row", is_one ? "it is" : "they are"));
  }

  Binding& binding_;
  const Arguments& arguments_;
  FlowEnvironment& environment_;
  Source source_;
  /// Of a source that is not files.
  std::vector<Field> stored_fields_;
  SortKeys stored_order_;
  bool is_rest_ = false;
  bool has_projection_ = false;
  bool trusts_projection_ = false;
};

}  // namespace

void bind_given_files(Binding& binding, GivenFiles given) { SourceBinder(binding).bind_given(std::move(given)); }

Transformation source_transformation() {
  using enum Option::Kind;
  const OptionList own{
      {"output", clause, "The projection. Without one, the schema comes from all of the files."},
      {"allowSchemaDrift", boolean, "Also reads the columns and fields that the projection lacks.", false},
      {"validateSchema", boolean, "Fails if a flat file, or every document, lacks a declared column.", false},
      {"inferDriftedColumnTypes", boolean, "Gives a drifted column a type if every value survives in it.", false},
      {"preferredIntegralType", text, "`long` keeps detected integers wide."},
      {"preferredFractionalType", text, "`decimal` keeps detected fractions exact."},
      {"dateFormats", texts, "Java patterns for declared dates, tried in order."},
      {"timestampFormats", texts, "The same, for timestamps."},
      {"limit", integer, "Reads at most this many rows."},
      {"commitInterval", integer, "Informatica: ends a transaction after every so many rows."},
      {"skipLines", integer, "Delimited text: lines to skip before the header.", 0},
      {"skipFooter", integer, "Ours alone. Delimited text: lines at the end that are not data.", 0},
      {"detectLayout", boolean,
       "Ours alone. Reads delimited text as `convert` does: it finds the delimiter and the header, and `\"\"` is an "
       "empty string.",
       false},
      {"nullValues", texts, "Ours alone. Texts that stand for null, in any format."},
      {"namespaces", boolean, "XML: false makes prefixes part of names, and `xmlns` an attribute.", true},
      {"namespacePrefixes", map, "XML: the prefix that stands for each URI in names.", Json::object()},
      {"validationMode", text, "XML: `none`, `dtd` or `xsd`.", "none"},
  };
  // Quoted line breaks are always kept, and JSON's layout is always found.
  const OptionList hints = options_of_kind(
      hint, {"useSchema", "multiLineRow", "documentForm", "singleDocument", "mode", "isolationLevel", "batchSize"});
  const OptionList refused = options_of_kind(unsupported, {"unquotedColumnNames", "hasComments", "asComments",
                                                           "singleQuoted", "backslashEscape", "enableNativeCdc"});
  return {.name = "source",
          .doc =
              "Reads a [table](databases.md), a file, the files in a folder, or those that wildcards match, in path "
              "order. Files are joined "
              "by column name. An XML or JSON document is one row, however large.",
          .example = "source(output(id as integer, day as date 'dd.MM.yyyy'), allowSchemaDrift: true) ~> orders",
          .options = own + source_table_options() + source_file_options() + file_options() + delta_source_options() +
                     web_source_options() + hints + refused,
          .bind = [](Binding& binding) { SourceBinder(binding).bind(); },
          .fewest_inputs = 0,
          .most_inputs = 0};
}

}  // namespace millrace
