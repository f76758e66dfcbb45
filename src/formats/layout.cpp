#include "formats/layout.h"

#include <algorithm>

#include "base/diagnostic.h"
#include "base/limits.h"
#include "types/json_text.h"
#include "types/type_names.h"

namespace millrace {

NLOHMANN_JSON_SERIALIZE_ENUM(Field::Role, {{Field::Role::declared, "declared"},
                                           {Field::Role::child, "child"},
                                           {Field::Role::attribute, "attribute"},
                                           {Field::Role::any_child, "any child"},
                                           {Field::Role::text, "text"},
                                           {Field::Role::mixed_text, "mixed text"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Field::Check, {{Field::Check::none, "none"},
                                            {Field::Check::converts, "converts"},
                                            {Field::Check::survives, "survives"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Layout::Unknown, {{Layout::Unknown::skip, "skip"},
                                               {Layout::Unknown::drift, "drift"},
                                               {Layout::Unknown::error, "error"}})

std::string DocumentName::as_written() const {
  return fmt::format("{}{}{}{}", attribute ? "@" : "", prefix, prefix.empty() ? "" : ":", local);
}

std::string DocumentName::identity() const { return uri + (attribute ? '\1' : '\0') + local; }

const Field* Field::text_field() const {
  const auto found = std::ranges::find_if(fields, &Field::is_text);
  return found == fields.end() ? nullptr : &*found;
}

std::shared_ptr<arrow::Field> Field::to_arrow() const {
  arrow::FieldVector children;
  for (const Field& field : fields) children.push_back(field.to_arrow());
  auto item = json_literal ? json_literal_field(name)
              : is_leaf()  ? arrow::field(name, type)
              : is_map     ? arrow::field(name, arrow::map(arrow::utf8(), children[0]->type()))
                           : arrow::field(name, arrow::struct_(children));
  for (int level = 0; level < lists; ++level) item = arrow::field(name, arrow::list(item->WithName("item")));
  return item;
}

const Field* Layout::find(const Field& parent, const DocumentName& name) const {
  const auto first = [&](const auto& matches) {
    const auto found = std::ranges::find_if(parent.fields, matches);
    return found == parent.fields.end() ? nullptr : &*found;
  };
  const Field::Role role = name.attribute ? Field::Role::attribute : Field::Role::child;
  const Field* exact = first([&](const Field& field) {
    return (field.role == role && field.key == name.local && (field.any_namespace || field.uri == name.uri)) ||
           (field.role == Field::Role::any_child && !name.attribute);
  });
  if (exact != nullptr) return exact;

  const std::string marked = (name.attribute ? "@" : "") + name.local;
  std::vector<std::string> spellings;
  if (const auto mapped = namespace_prefixes.find(name.uri); mapped != namespace_prefixes.end()) {
    spellings.push_back(mapped->second + ":" + marked);
  }
  if (!name.uri.empty()) spellings.push_back(name.uri + "," + marked);
  spellings.push_back(name.as_written());
  if (name.attribute && !name.prefix.empty()) spellings.push_back(name.prefix + ":" + marked);
  for (const std::string& spelling : spellings) {
    const Field* declared =
        first([&](const Field& field) { return field.role == Field::Role::declared && field.name == spelling; });
    if (declared != nullptr) return declared;
  }
  return nullptr;
}

void LeftOutPaths::add(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  if (paths_.size() < limits::document_paths) paths_.insert(path);
}

std::set<std::string> LeftOutPaths::paths() const {
  const std::scoped_lock lock(mutex_);
  return paths_;
}

void Layout::meet_unknown(const std::string& path) const {
  if (left_out) left_out->add(path);
  if (unknown == Unknown::drift) throw DriftFound{};
  if (unknown == Unknown::error) {
    throw Error("new-field", "`{}` is not in the schema", path)
        .hint("run without --schema to keep it, and with --save-schema to pin the new schema");
  }
}

void to_json(Json& json, const Field& field) {
  json = {{"name", field.name}, {"role", field.role}};
  if (!field.key.empty()) json["key"] = field.key;
  if (field.any_namespace) json["any_namespace"] = true;
  if (!field.uri.empty()) json["namespace"] = field.uri;
  if (field.lists > 0) json["lists"] = field.lists;
  if (field.is_leaf()) json["type"] = type_to_json(*field.type);
  if (field.is_map) json["map"] = true;
  if (field.json_literal) json["json_literal"] = true;
  if (field.raw_json) json["raw_json"] = true;
  if (!field.patterns.empty()) json["patterns"] = field.patterns;
  if (field.check != Field::Check::none) json["check"] = field.check;
  if (!field.needed) json["needed"] = false;
  if (field.first_seen > 0) json["first_seen"] = field.first_seen;
  if (!field.is_leaf()) json["fields"] = field.fields;
}

void from_json(const Json& json, Field& field) {
  json.at("name").get_to(field.name);
  json.at("role").get_to(field.role);
  field.key = json.value("key", "");
  field.uri = json.value("namespace", "");
  field.any_namespace = json.value("any_namespace", false);
  field.lists = json.value("lists", 0);
  if (json.contains("type")) {
    field.type = type_from_json(json["type"]);
  } else {
    json.at("fields").get_to(field.fields);
  }
  field.is_map = json.value("map", false);
  field.json_literal = json.value("json_literal", false);
  field.raw_json = json.value("raw_json", false);
  field.patterns = json.value("patterns", TextPatterns());
  field.check = json.value("check", Field::Check::none);
  field.needed = json.value("needed", true);
  field.first_seen = json.value("first_seen", 0U);
}

void to_json(Json& json, const Layout& layout) {
  json = {{"row", layout.row},
          {"unknown", layout.unknown},
          {"allows_other_roots", layout.allows_other_roots},
          {"wraps_document", layout.wraps_document},
          {"sliced", layout.sliced},
          {"whole_for", layout.whole_for},
          {"null_texts", layout.null_texts},
          {"namespace_prefixes", layout.namespace_prefixes}};
}

void from_json(const Json& json, Layout& layout) {
  json.at("row").get_to(layout.row);
  json.at("unknown").get_to(layout.unknown);
  json.at("wraps_document").get_to(layout.wraps_document);
  json.at("allows_other_roots").get_to(layout.allows_other_roots);
  json.at("sliced").get_to(layout.sliced);
  json.at("whole_for").get_to(layout.whole_for);
  json.at("null_texts").get_to(layout.null_texts);
  json.at("namespace_prefixes").get_to(layout.namespace_prefixes);
}

bool is_schema_hint(const DocumentName& name) {
  return name.attribute && name.uri == "http://www.w3.org/2001/XMLSchema-instance" &&
         (name.local == "nil" || name.local == "schemaLocation" || name.local == "noNamespaceSchemaLocation");
}

}  // namespace millrace
