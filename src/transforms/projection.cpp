#include "transforms/projection.h"

#include <algorithm>

#include "functions/binding.h"

namespace millrace {
namespace {

using script::Kind;
using script::Node;

constexpr std::string_view text_name = "_value_";

Field declared_field(const std::string& name, const Node& declared, const DefaultPatterns& patterns, bool is_xml) {
  Field field{.name = name, .key = name};
  const Node* type = &declared;
  for (; type->kind == Kind::array_type; type = type->children.data()) ++field.lists;
  if (type->kind == Kind::struct_type) {
    field.fields = declared_fields(type->children, patterns, is_xml);
  } else if (type->kind == Kind::map_type) {
    field.is_map = true;
    field.fields = {declared_field("", type->children[1], patterns, is_xml)};
  } else {
    field.type = bind_type(*type);
    if (field.type->id() == arrow::Type::NA) field.type = arrow::utf8();
    if (field.type->id() == arrow::Type::DATE32) field.patterns = patterns.dates;
    if (field.type->id() == arrow::Type::TIMESTAMP) field.patterns = patterns.timestamps;
    if (!type->children.empty() && type->children.back().kind == Kind::string)
      field.patterns = {type->children.back().text};
    if (field.patterns == TextPatterns{"json"} && field.type->id() == arrow::Type::STRING) {
      field.patterns.clear();
      field.json_literal = true;
    } else if (field.patterns == TextPatterns{"UTC"} && field.type->id() == arrow::Type::TIMESTAMP) {
      field.patterns.clear();
      field.type = arrow::timestamp(arrow::TimeUnit::MICRO, "UTC");
    }
    if (is_xml && field.lists == 0 && names_text(name)) field.role = Field::Role::text;
    if (field.lists == 0 && name == "_text_") field.role = Field::Role::mixed_text;
  }
  return field;
}

std::string drifted_name(const DocumentName& name, const Field& parent, const Layout& layout) {
  const std::string marked = (name.attribute ? "@" : "") + name.local;
  const auto mapped = layout.namespace_prefixes.find(name.uri);
  const std::string usual =
      mapped == layout.namespace_prefixes.end() ? name.as_written() : mapped->second + ":" + marked;
  return std::ranges::count(parent.fields, usual, &Field::name) == 0 ? usual : name.uri + "," + marked;
}

TypePtr leaf_type(const ShapeNode& node, const TypePreference* types) {
  return types == nullptr ? arrow::utf8() : node.types.type(*types);
}

}  // namespace

bool names_text(const std::string& name) {
  return name == text_name || name.ends_with(":_value_") || name.ends_with(",_value_");
}

std::vector<Field> declared_fields(const std::vector<Node>& declarations, const DefaultPatterns& patterns,
                                   bool is_xml) {
  std::vector<Field> fields;
  for (const Node& declaration : declarations) {
    if (declaration.kind != Kind::declaration)
      throw Error("bad-argument", "`name as type` was expected").at(declaration.span);
    fields.push_back(declared_field(declaration.text, declaration.children[0], patterns, is_xml));
  }
  return fields;
}

void add_drifted_fields(Field& field, const ShapeNode& node, const Layout& layout, const TypePreference* types) {
  if (field.is_leaf()) return;
  if (field.is_map) {
    for (const ShapeNode* child : node.children) add_drifted_fields(field.fields[0], *child, layout, types);
    return;
  }
  const auto add = [&](const ShapeNode& child) {
    const Field* known = layout.find(field, child.name);
    if (known == nullptr) {
      known = &field.fields.emplace_back(Field{
          .name = drifted_name(child.name, field, layout),
          .role = child.name.attribute ? Field::Role::attribute : Field::Role::child,
          .key = child.name.local,
          .uri = child.name.uri,
          .lists = child.lists,
          .type = child.children.empty() ? leaf_type(child, types) : nullptr,
      });
    }
    add_drifted_fields(field.fields[known - field.fields.data()], child, layout, types);
  };
  for (const ShapeNode* child : node.children) {
    if (child->name.attribute) add(*child);
  }
  if (node.values > 0 && field.text_field() == nullptr) {
    field.fields.push_back({.name = std::string(text_name), .role = Field::Role::text, .type = leaf_type(node, types)});
  }
  for (const ShapeNode* child : node.children) {
    if (!child->name.attribute) add(*child);
  }
}

}  // namespace millrace
