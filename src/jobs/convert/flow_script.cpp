#include "jobs/convert/flow_script.h"

#include <algorithm>

#include "functions/binding.h"
#include "jobs/convert/tables.h"
#include "script/parser.h"
#include "script/printer.h"
#include "transforms/unroll.h"
#include "types/type_names.h"

namespace millrace {
namespace {

using Kind = InputFormat::Kind;
using script::string_literal;
using Lines = std::vector<std::string>;

[[noreturn]] void refuse(std::string_view what) {
  throw Error("cannot-save-flow", "a data flow cannot express {}", what)
      .hint("pin this job with --save-schema instead");
}

std::string name_in_script(const std::string& name) {
  if (name.find('}') != std::string::npos) refuse(fmt::format("the name `{}`", name));
  return script_name(name);
}

std::string clause(std::string_view name, const Lines& entries) {
  return fmt::format("{}(\n          {}\n     )", name, fmt::join(entries, ",\n          "));
}

class ScriptWriter {
 public:
  ScriptWriter(const Source& source, const TableSchema& schema, const ConvertRequest& request)
      : source_(source), schema_(schema), request_(request), places_(schema) {
    if (schema.unites_names) refuse("records whose namespace or root differs from file to file");
    if (is_json() && (columns().empty() || schema.row.fields[0].text_field() != nullptr))
      refuse("JSON documents that are not objects");
  }

  FlowScript write(const Lines& stored_names, const OutputFormat& format) {
    add_source();
    ConvertRequest unsplit = request_;
    unsplit.splits.clear();
    Graph unused;
    const Table table = add_tables(unused, source_, schema_, places_, unsplit)[0];
    add_flattening(table);
    add_derived(table, stored_names);
    for (const std::string& argument : request_.splits) {
      const auto [column, separator] = column_and_value(argument, "--split");
      add_step("derive", {fmt::format("{0} = split({0}, {1})", name_in_script(column), string_literal(separator))},
               "split");
      Lines all;
      for (const Table::Column& kept : table.columns) all.push_back(name_in_script(kept.name));
      add_step("foldDown", {fmt::format("unroll({})", name_in_script(column)), clause("mapColumn", all)}, "parts");
    }
    add_sink(table, format);
    return script_;
  }

 private:
  bool is_json() const { return source_.format.kind == Kind::json; }
  /// In a flow, a JSON document is the row.
  const std::vector<Field>& columns() const { return is_json() ? schema_.row.fields[0].fields : schema_.row.fields; }

  std::string declared_name(const Field& field) {
    if (field.is_text()) return field.role == Field::Role::text && !is_json() ? "_value_" : "_text_";
    std::string marked = (field.role == Field::Role::attribute ? "@" : "") + field.key;
    if (field.uri.empty()) return marked;
    return prefixes_.try_emplace(field.uri, fmt::format("ns{}", prefixes_.size() + 1)).first->second + ":" + marked;
  }

  static std::string leaf_type(const Field& field) {
    if (field.json_literal) return "string 'json'";
    if (field.type->Equals(arrow::timestamp(arrow::TimeUnit::MICRO, "UTC"))) return "timestamp 'UTC'";
    const std::string name = type_name(*field.type);
    if (!bind_type(script::parse_type({"type", name}))->Equals(field.type)) {
      refuse(fmt::format("the type of `{}`, which is {}", field.name, field.type->ToString()));
    }
    return field.patterns.empty() ? name : name + " " + string_literal(field.patterns[0]);
  }

  std::string declaration(const Field& field) {
    const std::string name = name_in_script(declared_name(field));
    Lines children;
    for (const Field& child : field.fields) children.push_back(declaration(child));
    std::string type = field.is_leaf() ? leaf_type(field) : fmt::format("({})", fmt::join(children, ", "));
    for (int level = 0; level < field.lists; ++level) type += "[]";
    return name + " as " + type;
  }

  std::string reference(const ColumnPath& path) {
    Lines names;
    for (std::size_t length = is_json() ? 2 : 1; length <= path.size(); ++length) {
      const bool is_stored = schema_.record.empty() && length > 1;
      const auto part = std::span(path).first(length);
      const std::string& place = places_.at({part.begin(), part.end()}).name;
      names.push_back(
          name_in_script(is_stored ? place.substr(place.rfind('.') + 1) : declared_name(field_at(schema_.row, part))));
    }
    return fmt::to_string(fmt::join(names, "."));
  }

  void add_source() {
    Lines declarations;
    for (const Field& field : columns()) declarations.push_back(declaration(field));
    Lines options{clause("output", declarations), "allowSchemaDrift: false", "validateSchema: false"};
    const auto add_list = [&](std::string_view name, const Lines& items) {
      if (!items.empty()) options.push_back(fmt::format("{}: [{}]", name, fmt::join(items, ", ")));
    };
    Lines entries;
    for (const auto& [uri, prefix] : prefixes_)
      entries.push_back(string_literal(uri) + " -> " + string_literal(prefix));
    add_list("namespacePrefixes", std::exchange(entries, {}));
    for (const std::string& text : request_.null_texts) entries.push_back(string_literal(text));
    add_list("nullValues", entries);
    if (!request_.file_column.empty()) options.push_back("rowUrlColumn: " + string_literal(file_column()));
    if (source_.format.has_text_cells()) {
      options.emplace_back("detectLayout: true");
      if (request_.delimiter)
        options.push_back("columnDelimiter: " + string_literal(source_.format.delimited.delimiter));
      if (request_.skip_lines) options.push_back(fmt::format("skipLines: {}", *request_.skip_lines));
      if (request_.skip_footer > 0) options.push_back(fmt::format("skipFooter: {}", request_.skip_footer));
    }
    add_statement("source", options, "input");
  }

  std::string file_column() const {
    std::string name = request_.file_column;
    while (std::ranges::count(columns(), name, &Field::key) > 0) name += "_";
    return name;
  }

  void add_statement(std::string_view operation, const Lines& arguments, const std::string& name) {
    script_.text += fmt::format("{}{}({}) ~> {}", stream_.empty() ? "" : "\n" + stream_ + " ", operation,
                                fmt::join(arguments, ",\n     "), name);
    stream_ = name;
  }

  void add_step(std::string_view operation, const Lines& arguments, const std::string& role) {
    const auto alike =
        std::ranges::count_if(script_.transformations, [&](const std::string& name) { return name.starts_with(role); });
    add_statement(operation, arguments,
                  script_.transformations.emplace_back(alike == 0 ? role : role + std::to_string(alike + 1)));
  }

  void add_flattening(const Table& table) {
    std::vector<ColumnPath> paths{schema_.record};
    for (const std::string& name : request_.unrolls) paths.push_back(places_.named(name, "--unroll").path);
    std::vector<TypePtr> types;
    for (const Field& field : schema_.row.fields) types.push_back(field.to_arrow()->type());
    Graph unused;
    Lines unrolls;
    for (const ColumnPath& path : paths) {
      const std::vector<TypePtr> before = types;
      if (!path.empty()) add_unroll(unused, "", unused.add(Source()), types, path, 0);
      if (types == before) continue;
      const bool is_required = path == schema_.record && !schema_.keeps_recordless;
      unrolls.push_back(fmt::format("unroll({0}{1})", reference(path), is_required ? ", " + reference(path) : ""));
    }
    Lines mappings;
    for (const Table::Column& column : table.columns) {
      const bool is_file = column.name == request_.file_column;
      mappings.push_back(name_in_script(column.name) + " = " +
                         (is_file ? name_in_script(file_column()) : reference(*column.value.as_path())));
    }
    for (std::size_t index = 0; index + 1 < unrolls.size(); ++index) add_step("foldDown", {unrolls[index]}, "unrolled");
    unrolls.empty() ? add_step("select", {clause("mapColumn", mappings)}, "flat")
                    : add_step("foldDown", {unrolls.back(), clause("mapColumn", mappings)}, "flat");
  }

  bool keeps_its_names(const Field& field) {
    return std::ranges::all_of(
        field.fields, [&](const Field& child) { return declared_name(child) == child.name && keeps_its_names(child); });
  }

  /// An expression for `value` in which the fields have the names that `convert` gives them.
  std::string renamed(const std::string& value, const Field& field, int lists) {
    if (keeps_its_names(field)) return value;
    if (is_json()) refuse("a list whose items are sometimes objects and sometimes plain values");
    if (lists > 0) return fmt::format("map({}, {})", value, renamed("#item", field, lists - 1));
    Lines fields;
    for (const Field& child : field.fields) {
      fields.push_back(name_in_script(child.name) + " = " +
                       renamed(value + "." + name_in_script(declared_name(child)), child, child.lists));
    }
    return fmt::format("iif(!isNull({}), @({}))", value, fmt::join(fields, ", "));
  }

  void add_derived(const Table& table, const Lines& stored_names) {
    Lines assignments;
    for (const Table::Column& column : table.columns) {
      const std::string name = name_in_script(column.name);
      std::string value = name;
      if (column.name == request_.file_column) {
        Lines entries;
        for (const SourceFile& file : source_.files)
          entries.push_back(string_literal("/" + stored_names[entries.size()]) + " -> " +
                            string_literal(file.input.name()));
        value = fmt::format("iifNull(at([{}], {}), {})", fmt::join(entries, ", "), name, name);
      } else if (!schema_.record.empty() && column.value.type()->id() == arrow::Type::LIST) {
        value = renamed(name, field_at(schema_.row, *column.value.as_path()), 1);
      }
      if (value != name) assignments.push_back(name + " = " + value);
    }
    if (!assignments.empty()) add_step("derive", assignments, "named");
  }

  void add_sink(const Table& table, const OutputFormat& format) {
    Lines options{"allowSchemaDrift: true", "validateSchema: false"};
    Lines literals;
    for (const Table::Column& column : table.columns) {
      if (column.json_literal) literals.push_back(name_in_script(column.name) + " as string 'json'");
    }
    if (!literals.empty() && format.kind != OutputFormat::Kind::delimited)
      options.insert(options.begin(), clause("input", literals));
    if (format.kind == OutputFormat::Kind::json_array) options.emplace_back("documentForm: 'arrayOfDocuments'");
    if (format.delimited.byte_order_mark) options.emplace_back("byteOrderMark: true");
    Lines keys;
    for (const std::string& key : request_.partition_by) keys.push_back(name_in_script(key));
    const std::string file = request_.output == "-" ? "output" + format.extension()
                                                    : std::filesystem::path(request_.output).filename().string();
    options.push_back(fmt::format("partitionFileNames: [{}]",
                                  string_literal(keys.empty() ? file : "part-00000" + format.extension())));
    options.push_back(keys.empty() ? "partitionBy('hash', 1)"
                                   : fmt::format("partitionBy('key', 0, {})", fmt::join(keys, ", ")));
    add_statement("sink", options, "output");
  }

  const Source& source_;
  const TableSchema& schema_;
  const ConvertRequest& request_;
  Places places_;
  std::map<std::string, std::string> prefixes_;
  FlowScript script_;
  std::string stream_;
};

}  // namespace

FlowScript flow_script_of(const Source& source, const std::vector<std::string>& stored_names, const TableSchema& schema,
                          const OutputFormat& format, const ConvertRequest& request) {
  return ScriptWriter(source, schema, request).write(stored_names, format);
}

}  // namespace millrace
