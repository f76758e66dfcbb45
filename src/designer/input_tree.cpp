#include "designer/input_tree.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "plan/usage.h"
#include "transforms/patterns.h"
#include "transforms/projection.h"
#include "types/take.h"
#include "types/type_names.h"
#include "types/value_text.h"

namespace millrace::designer {
namespace {

using Id = arrow::Type;

/// Nothing closes a name in braces but the first `}`.
bool can_be_named(const std::string& name) { return name.find('}') == std::string::npos; }

Json first_value(const Batch& rows, const ColumnPath& path) {
  if (rows.columns.empty()) return nullptr;
  ArrayPtr values = rows.columns[path.front()];
  for (auto next = path.begin() + 1;; ++next) {
    while (values->type_id() == Id::LIST) values = checked(static_cast<const arrow::ListArray&>(*values).Flatten());
    if (values->type_id() == Id::NA) return nullptr;
    if (next == path.end()) break;
    values = field_of(*values, *next);
  }
  for (std::int32_t row = 0; row < values->length(); ++row) {
    if (values->IsValid(row)) return brief_values(take(values, std::vector{row}))[0];
  }
  return nullptr;
}

}  // namespace

std::string InputField::dotted() const { return fmt::to_string(fmt::join(names, ".")); }

InputTree::InputTree(const Columns& columns, std::span<const ColumnPath> unrolled) {
  std::multiset<std::string> names;
  for (const Column& column : columns) {
    if (!column.hidden) names.insert(column.name);
  }
  for (int position = 0; position < std::ssize(columns); ++position) {
    const Column& column = columns[position];
    if (column.hidden) continue;
    const bool is_ambiguous = names.count(column.name) > 1 && !column.home_stream().empty();
    const std::string qualifier = is_ambiguous ? std::string(column.home_stream()) + "@" : "";
    add({.names = {column.name},
         .path = {position},
         .type = column.type,
         .reference = column.drifted || !can_be_named(column.name) ? "" : qualifier + script_name(column.name)},
        unrolled);
  }
  const auto wraps_the_rest = [](const InputField& field, std::size_t count) {
    return field.end == count && (field.type->id() == Id::STRUCT || field.is_unrolled);
  };
  while (wrappers_ + 1 < fields_.size() && wraps_the_rest(fields_[wrappers_], fields_.size())) ++wrappers_;
}

void InputTree::add(InputField field, std::span<const ColumnPath> unrolled) {
  const std::size_t place = fields_.size();
  field.is_unrolled = field.is_list() && std::ranges::any_of(unrolled, [&](const ColumnPath& path) {
                        return is_prefix(field.path, path);
                      });
  places_[field.path] = place;
  fields_.push_back(field);
  const arrow::DataType* inside = struct_within(field.type);
  for (int position = 0; inside != nullptr && position < inside->num_fields(); ++position) {
    const std::string& name = inside->field(position)->name();
    InputField child{
        .names = field.names, .path = field.path, .type = inside->field(position)->type(), .parent = place};
    child.names.push_back(name);
    child.path.push_back(position);
    if (!field.reference.empty() && can_be_named(name)) child.reference = field.reference + "." + script_name(name);
    add(std::move(child), unrolled);
  }
  fields_[place].end = fields_.size();
}

const InputField& InputTree::at(std::size_t field) const {
  if (field >= fields_.size())
    throw Error("conflict", "the input has changed meanwhile").hint("choose the field again");
  return fields_[field];
}

std::optional<std::size_t> InputTree::find(const ColumnPath& path) const {
  const auto found = places_.find(path);
  return found == places_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::size_t> InputTree::leaves(std::optional<std::size_t> below) const {
  std::vector<std::size_t> found;
  const std::size_t end = below ? at(*below).end : fields_.size();
  for (std::size_t place = below.value_or(0); place < end;) {
    const InputField& field = fields_[place];
    const bool is_leaf = field.end == place + 1 || (field.is_list() && !field.is_unrolled);
    if (is_leaf) found.push_back(place);
    place = is_leaf ? field.end : place + 1;
  }
  return found;
}

std::string InputTree::wrapping() const { return wrappers_ == 0 ? "" : fields_[wrappers_ - 1].dotted() + "."; }

std::string InputTree::inner_path(std::size_t field) const {
  std::size_t records = 0;
  for (std::optional<std::size_t> place = field; place; place = fields_[*place].parent) {
    if (fields_[*place].is_unrolled && fields_[*place].end > *place + 1) records = fields_[*place].names.size();
  }
  const std::span<const std::string> names = fields_[field].names;
  return fmt::to_string(fmt::join(names.subspan(std::min(std::max(records, wrappers_), names.size())), "."));
}

Json InputTree::to_json(const std::set<std::size_t>& mapped, const Batch& rows) const {
  Json json = Json::array();
  for (std::size_t place = 0; const InputField& field : fields_) {
    const auto first_inside = mapped.lower_bound(place);
    const bool has_any = first_inside != mapped.end() && *first_inside < field.end;
    const auto is_mapped = [&](std::size_t leaf) { return mapped.contains(leaf); };
    const bool has_all = has_any && (is_mapped(place) || std::ranges::all_of(leaves(place), is_mapped));
    json.push_back({{"name", field.names.back()},
                    {"path", field.dotted()},
                    {"depth", field.names.size() - 1},
                    {"end", field.end},
                    {"type", brief_type_name(*field.type)},
                    {"reference", field.reference},
                    {"isUnrolled", field.is_unrolled},
                    {"mapped", has_all   ? "all"
                               : has_any ? "some"
                                         : "none"},
                    {"sample", field.end == place + 1 ? first_value(rows, field.path) : Json()}});
    ++place;
  }
  return json;
}

std::optional<std::string> ColumnNamer::take(std::string name) {
  if (drops_marks_ && name.starts_with('@')) name.erase(0, 1);
  return !name.empty() && taken_.insert(ascii_lower(name)).second ? std::optional(name) : std::nullopt;
}

void ColumnNamer::reserve(const std::string& name) { taken_.insert(ascii_lower(name)); }

std::string ColumnNamer::by_name(std::size_t field) {
  const std::string& own = tree_.at(field).names.back();
  const auto name = names_text(own) ? std::nullopt : take(own);
  return name ? *name : by_path(field);
}

std::string ColumnNamer::by_path(std::size_t field) {
  // The text beside an element's attributes has the element's name.
  const InputField& own = tree_.at(field);
  const std::size_t place = names_text(own.names.back()) ? own.parent.value_or(field) : field;
  const std::string inner = tree_.inner_path(place);
  const auto name = take(inner.empty() ? tree_.at(place).names.back() : inner);
  return name ? *name : numbered(tree_.at(place).dotted());
}

std::string ColumnNamer::numbered(const std::string& name) {
  std::optional<std::string> free = take(name);
  for (int number = 2; !free; ++number) free = take(fmt::format("{}_{}", name, number));
  return *free;
}

std::string brief_type_name(const arrow::DataType& type) {
  if (type.id() == Id::LIST) return brief_type_name(*type.field(0)->type()) + "[]";
  return type.id() == Id::STRUCT ? "struct" : type_name(type);
}

Json brief_values(const ArrayPtr& column) {
  constexpr std::size_t longest = 2000;
  const auto texts = std::static_pointer_cast<arrow::StringArray>(column_to_text(column));
  Json values = Json::array();
  for (const std::optional<std::string_view> text : *texts) {
    if (!text || text->size() <= longest) {
      values.push_back(text ? Json(*text) : Json());
      continue;
    }
    std::size_t end = longest;
    while (end > 0 && ((*text)[end] & 0xC0) == 0x80) --end;
    values.push_back(fmt::format("{}…", text->substr(0, end)));
  }
  return values;
}

}  // namespace millrace::designer
