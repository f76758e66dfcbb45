#include "jobs/convert/places.h"

#include <algorithm>

#include "transforms/patterns.h"

namespace millrace {
namespace {

ColumnPath extended(ColumnPath path, int position) {
  path.push_back(position);
  return path;
}

}  // namespace

Places::Places(const TableSchema& schema) : schema_(schema) {
  for (int position = 0; const Field& field : schema.row.fields) add(field, {position++}, "");
  lengthen_clashes();
}

void Places::add(const Field& field, const ColumnPath& path, const std::string& outer_name) {
  // Names start afresh below the root and below the record, which give theirs only to their own text.
  const bool starts_names = !schema_.record.empty() && (path.size() == 1 || path == schema_.record);
  std::string name = outer_name.empty() ? field.name : outer_name + "." + field.name;
  if (field.is_text()) name = at({path.begin(), path.end() - 1}).name;
  if (starts_names) name = field.name;
  if (name.empty()) name = "value";
  positions_[path] = places_.size();
  places_.push_back(
      {path, name, !is_prefix(schema_.record, path), field.is_text(), field.json_literal, field.first_seen});

  std::vector<Field> stored_fields;
  if (const arrow::DataType* stored = field.is_leaf() ? struct_within(field.type) : nullptr) {
    for (const auto& child : stored->fields()) stored_fields.push_back({.name = child->name(), .type = child->type()});
  }
  const std::vector<Field>& children = field.is_leaf() ? stored_fields : field.fields;
  const bool is_list = field.lists > 0 && !is_prefix(path, schema_.record);
  holds_value_.push_back(children.empty() || (is_list && field.text_field() == nullptr));
  for (int position = 0; const Field& child : children)
    add(child, extended(path, position++), starts_names ? "" : name);
}

void Places::lengthen_clashes() {
  std::set<std::string> inside;
  std::set<std::string> outside;
  for (std::size_t index = 0; index < places_.size(); ++index) {
    if (holds_value_[index]) (places_[index].is_outside ? outside : inside).insert(places_[index].name);
  }
  // An XML root can lengthen the names outside the records; a JSON document has no name, so the records' are.
  const std::string root = schema_.record.empty() ? "" : schema_.row.fields[0].name;
  const std::string record = field_at(schema_.row, schema_.record).name;
  std::set<std::string> taken;
  for (std::size_t index = 0; index < places_.size(); ++index) {
    Place& place = places_[index];
    if (!holds_value_[index]) continue;
    if (place.is_outside && !root.empty() && inside.contains(place.name)) place.name = root + "." + place.name;
    if (!place.is_outside && root.empty() && outside.contains(place.name)) place.name = record + "." + place.name;
    const std::string wanted = place.name;
    for (int count = 2; !taken.insert(place.name).second; ++count) place.name = fmt::format("{}_{}", wanted, count);
    if (place.is_text) places_[positions_[{place.path.begin(), place.path.end() - 1}]].name = place.name;
  }
}

const Place& Places::named(const std::string& name, std::string_view flag) const {
  std::string dotted = name;
  std::ranges::replace(dotted, '/', '.');
  std::vector<std::string> names;
  for (const bool outside : {false, true}) {
    for (const Place& place : places_) {
      const bool is_around_records =
          is_prefix(place.path, schema_.record) && !field_at(schema_.row, place.path).is_leaf();
      if (place.is_outside != outside || is_around_records) continue;
      if (place.name == name || place.name == dotted) return place;
      names.push_back(place.name);
    }
  }
  throw Error("unknown-column", "{} names `{}`, which the input does not have", flag, name)
      .note("it has {}{}", fmt::join(std::span(names).first(std::min<std::size_t>(names.size(), 20)), ", "),
            names.size() > 20 ? ", ..." : "")
      .suggest(name, names);
}

std::vector<const Place*> Places::columns(const std::vector<TypePtr>& types, const ColumnPath& base) const {
  std::vector<const Place*> columns;
  const std::function<void(const TypePtr&, const ColumnPath&)> walk = [&](const TypePtr& type, const ColumnPath& path) {
    if (!positions_.contains(path) || (!is_prefix(base, path) && !is_prefix(path, base))) return;
    if (type->id() != arrow::Type::STRUCT || type->num_fields() == 0) return columns.push_back(&at(path));
    for (int position = 0; position < type->num_fields(); ++position)
      walk(type->field(position)->type(), extended(path, position));
  };
  for (int position = 0; position < std::ssize(types); ++position) walk(types[position], {position});
  std::ranges::stable_sort(columns, {}, &Place::first_seen);
  return columns;
}

}  // namespace millrace
