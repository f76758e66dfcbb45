#include "jobs/convert/schema.h"

#include <algorithm>

#include "base/text.h"
#include "formats/excel/reader.h"
#include "jobs/convert/records.h"

namespace millrace {
namespace {

using Kind = InputFormat::Kind;

constexpr int pinned_version = 1;

/// Local names, with a prefix or else the namespace only where siblings would clash.
std::string child_name(const ShapeNode& child, const std::multiset<std::string>& locals,
                       const std::set<std::string>& taken) {
  const DocumentName& name = child.name;
  const std::string mark = name.attribute ? "@" : "";
  if (locals.count(mark + name.local) == 1 || name.uri.empty()) return mark + name.local;
  return taken.contains(name.as_written()) ? mark + name.uri + "," + name.local : name.as_written();
}

void describe_leaf(Field& field, const ShapeNode& node, Kind kind, bool typed) {
  field.type = typed ? node.types.type({}) : arrow::utf8();
  field.json_literal = kind == Kind::json && node.values > 0 && !node.has_strings && !node.has_empty_objects;
}

Field field_of(const ShapeNode& node, std::string name, Kind kind, bool typed) {
  Field field{.name = std::move(name),
              .role = node.name.attribute ? Field::Role::attribute : Field::Role::child,
              .key = node.name.local,
              .uri = node.name.uri,
              .lists = node.lists,
              .first_seen = node.first_seen};
  if (node.children.empty()) {
    describe_leaf(field, node, kind, typed);
    if (node.lists > 1 && node.fewest_lists < node.lists) {
      // No one type holds arrays of different depths, such as the coordinates of points and lines, so they stay JSON.
      field.lists = 0;
      field.type = arrow::utf8();
      field.json_literal = node.fewest_lists > 0 || !node.has_strings;
    }
    return field;
  }
  std::multiset<std::string> locals;
  std::set<std::string> taken;
  for (const ShapeNode* child : node.children) {
    locals.insert((child->name.attribute ? "@" : "") + child->name.local);
    if (child->name.uri.empty()) taken.insert(child->name.as_written());
  }
  for (const ShapeNode* child : node.children) {
    field.fields.push_back(field_of(*child, child_name(*child, locals, taken), kind, typed));
    taken.insert(field.fields.back().name);
  }
  if (node.values > 0) {
    Field text{.name = field.name.empty() ? "value" : field.name,
               .role = node.mixed ? Field::Role::mixed_text : Field::Role::text,
               .first_seen = node.first_seen};
    while (taken.contains(text.name)) text.name += "#text";
    describe_leaf(text, node, kind, typed);
    field.fields.insert(field.fields.begin(), std::move(text));
  }
  return field;
}

std::vector<Field> columns_of(Source& source, const ScanWatcher& watcher, const Resources& resources) {
  return source.origin ? source.layout.row.fields : flat_fields(source.format, source.files, watcher, resources);
}

int position_of(const Field& parent, const ShapeNode& child) {
  const int after_text = parent.text_field() == nullptr ? 0 : 1;
  return after_text +
         static_cast<int>(std::ranges::find(child.parent->children, &child) - child.parent->children.begin());
}

void find_excessive_copies(const ShapeNode& node, const Field& field, ColumnPath path,
                           const std::vector<ShapeNode*>& records, std::int64_t input_bytes, TableSchema& schema) {
  if (&node == records.back()) return;
  if (node.lists > 0 && std::ranges::count(records, &node) == 0) {
    const std::int64_t copies =
        node.bytes_within() / std::max<std::int64_t>(1, node.parent->instances) * records.back()->instances;
    if (copies > (std::int64_t{1} << 30) && copies > 100 * input_bytes) schema.excessive_copies[path] = copies;
    return;
  }
  path.push_back(field.text_field() == nullptr ? 0 : 1);
  for (const ShapeNode* child : node.children) {
    find_excessive_copies(*child, field.fields[path.back()], path, records, input_bytes, schema);
    ++path.back();
  }
}

TableSchema infer_documents(Source& source, const ConvertRequest& request, bool typed, const ScanWatcher& watcher,
                            const JobSettings& settings, JobReport& report) {
  const Kind kind = source.format.kind;
  Shape shape =
      survey_documents(source.format, source.files, {typed, false, request.null_texts}, watcher, settings.resources);
  const bool is_lines = std::ranges::any_of(source.files, [](const SourceFile& file) {
    return file.input.format_extension() == "jsonl" || file.input.format_extension() == "ndjson";
  });
  if (kind == Kind::json) shape.child(shape.top(), {}).repeats_at_top |= is_lines;
  const RecordChoice choice = choose_records(shape, request.record, kind == Kind::json);
  settings.on_note(choice.explanation);
  for (const std::string& root : choice.other_roots) {
    report.warnings.push_back(
        Error("other-root", "files whose root is `{}` have no such records, and give no rows", root).as_warning());
  }

  const ShapeNode& root = *choice.path.front();
  if (root.instances == 0 && root.lists == 0) {
    throw Error("no-columns", "the file holds no value, so its columns are unknown")
        .in_file(source.files[0].input.name())
        .hint("with --schema, it gives zero rows");
  }
  TableSchema schema{.row = {.fields = {field_of(root, root.name.local, kind, typed)}},
                     .record = {0},
                     .keeps_recordless = request.record.empty(),
                     .has_many_documents_per_file = root.repeats_at_top,
                     .unites_names = choice.unites_names,
                     .candidates = choice.candidates};
  Field* field = schema.row.fields.data();
  if (choice.has_many_roots) field->role = Field::Role::any_child;
  field->any_namespace = true;
  for (const ShapeNode* node : std::span(choice.path).subspan(1)) {
    schema.record.push_back(position_of(*field, *node));
    field = &field->fields[schema.record.back()];
    field->any_namespace = true;
  }
  // Tomorrow's file may have several records where today's has one.
  if (schema.record.size() > 1) field->lists = std::max(field->lists, 1);

  const std::vector<std::int64_t> sizes = scan_of(source.files).sizes;
  find_excessive_copies(root, schema.row.fields[0], {0}, choice.path, std::reduce(sizes.begin(), sizes.end()), schema);
  if (schema.keeps_recordless && schema.record.size() > 1)
    std::erase_if(source.files, [](const SourceFile& file) { return file.is_blank; });
  return schema;
}

}  // namespace

std::string TableSchema::record_path() const {
  std::string path;
  for (std::size_t length = 1; length <= record.size(); ++length) {
    const Field& field = field_at(row, std::span(record).first(length));
    if (length > 1 || !field.key.empty()) path += "/" + field.key;
  }
  return path.empty() ? "/" : path;
}

const Field& field_at(const Field& row, std::span<const int> path) {
  return path.empty() ? row : field_at(row.fields.at(path.front()), path.subspan(1));
}

Field& field_at(Field& row, std::span<const int> path) {
  return path.empty() ? row : field_at(row.fields.at(path.front()), path.subspan(1));
}

TableSchema infer_schema(Source& source, const ConvertRequest& request, bool typed, const ScanWatcher& watcher,
                         const JobSettings& settings, JobReport& report) {
  if (source.format.has_documents()) return infer_documents(source, request, typed, watcher, settings, report);
  if (!request.record.empty())
    throw Error("bad-call", "--record is for XML and JSON").hint("for a list in Parquet, use --unroll");
  TableSchema schema{.row = {.fields = columns_of(source, watcher, settings.resources)}};
  const bool is_excel = source.format.kind == Kind::excel;
  const std::string choice =
      is_excel ? describe_sheet_choice(source.files[0].input, source.format, settings.resources) : "";
  if (!choice.empty()) settings.on_note(choice);
  if (schema.row.fields.empty()) {
    throw Error("no-columns", "the {} is empty", is_excel ? "sheet" : "file")
        .in_file(source.files.empty() ? source.name : source.files[0].input.name());
  }
  if (typed && source.format.has_text_cells()) {
    const auto evidence = survey_flat_types(source.format, source.files, {.row = schema.row},
                                            {true, is_excel, request.null_texts}, watcher, settings.resources);
    for (std::size_t column = 0; column < evidence.size(); ++column)
      schema.row.fields[column].type = evidence[column].type({.doubles = is_excel});
  }
  return schema;
}

void settle_leaves(Field& field, bool typed, bool pinned) {
  if (field.is_leaf() && !typed) field.type = arrow::utf8();
  if (field.is_leaf() && pinned && field.check == Field::Check::none) field.check = Field::Check::survives;
  if (typed) field.json_literal = false;
  for (Field& child : field.fields) settle_leaves(child, typed, pinned);
}

std::string pin_schema(const TableSchema& schema, Kind kind) {
  Json json{{"millrace_schema", pinned_version}, {"format", Json(InputFormat{.kind = kind})["kind"]}};
  if (!schema.record.empty()) json.update({{"record", schema.record_path()}, {"record_fields", schema.record}});
  json["fields"] = schema.row.fields;
  return json.dump(2) + "\n";
}

TableSchema load_pinned_schema(const std::string& path, Source& source, const ScanWatcher& watcher,
                               const Resources& resources) {
  const auto text = open_text(input_files_of(find_file(path)).at(0), "", resources);
  RawBuffer<char> bytes;
  text->read(0, text->size(), bytes);
  TableSchema schema{.has_many_documents_per_file = source.format.kind == Kind::json};
  try {
    const Json json = Json::parse(view_of(bytes));
    if (json.at("millrace_schema") != pinned_version)
      throw Error("bad-schema", "a later millrace wrote this schema").in_file(path);
    if (json.at("format") != Json(source.format)["kind"]) {
      throw Error("bad-schema", "the schema is for {} input", json["format"].get<std::string>()).in_file(path);
    }
    json.at("fields").get_to(schema.row.fields);
    if (source.format.has_documents()) json.at("record_fields").get_to(schema.record);
    if (source.format.has_documents() && (schema.record.empty() || schema.record_path() != json.value("record", ""))) {
      throw Error("bad-schema", "`record` and `record_fields` disagree")
          .in_file(path)
          .hint("pin it again with --record and --save-schema");
    }
  } catch (const std::out_of_range&) {
    throw Error("bad-schema", "`record_fields` leads to no field").in_file(path);
  } catch (const Json::exception& error) {
    throw Error("bad-schema", "this is not a schema that --save-schema wrote").in_file(path).note("{}", error.what());
  }
  source.layout.unknown = Layout::Unknown::error;
  if (source.format.has_documents()) return schema;
  for (const Field& found : columns_of(source, watcher, resources)) {
    if (std::ranges::count(schema.row.fields, found.key, &Field::key) == 0) source.layout.meet_unknown(found.key);
  }
  return schema;
}

}  // namespace millrace
