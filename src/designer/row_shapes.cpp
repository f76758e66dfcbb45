#include "designer/row_shapes.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "designer/script_text.h"
#include "factory/json_access.h"
#include "script/parser.h"

namespace millrace::designer {
namespace {

using script::Node;
using Cells = std::map<std::string, std::string>;

bool is_letter(char byte) { return std::isalpha(static_cast<unsigned char>(byte)) != 0; }

/// Words, marks and spaces.
std::vector<std::string_view> pieces_of(std::string_view pattern) {
  std::vector<std::string_view> pieces;
  while (!pattern.empty()) {
    const auto letters = static_cast<std::size_t>(std::ranges::find_if_not(pattern, is_letter) - pattern.begin());
    const std::size_t mark = pattern.starts_with(":=") || pattern.starts_with("==") ? 2 : 1;
    pieces.push_back(pattern.substr(0, letters > 0 ? letters : mark));
    pattern.remove_prefix(pieces.back().size());
  }
  return pieces;
}

const RowCell* cell_of(const RowShape& shape, std::string_view key) {
  const auto found = std::ranges::find(shape.cells, key, &RowCell::key);
  return found == shape.cells.end() ? nullptr : &*found;
}

std::optional<std::string> read_cell(const RowCell& cell, const Node& node) {
  using enum RowCell::Kind;
  if (!cell.blank.empty() && node.span.text() == cell.blank) return "";
  const bool is_value = cell.kind == expression || cell.kind == column || cell.kind == operand;
  if (cell.kind == argument || (is_value && node.kind <= script::Kind::typed)) return typed_text(node);
  if (cell.kind == text && node.kind == script::Kind::string) return node.text;
  if (cell.kind == type && node.kind >= script::Kind::scalar_type && node.kind <= script::Kind::struct_type)
    return std::string(node.span.text());
  return std::nullopt;
}

std::optional<std::string> read_cell(const RowCell& cell, const std::string& token) {
  using enum RowCell::Kind;
  if (cell.kind == word && std::ranges::count(cell.choices, token, &NamedValue::value) > 0) return token;
  if (token.empty() || (cell.kind != name && cell.kind != identifier)) return std::nullopt;
  if (token.starts_with('{')) return token.substr(1, token.size() - 2);
  const bool is_word = is_letter(token[0]) || token[0] == '_' || static_cast<unsigned char>(token[0]) >= 0x80;
  return is_word ? std::optional(token) : std::nullopt;
}

/// A token, or a node that has not been taken apart.
struct Part {
  const Node* node = nullptr;
  const std::string* token = nullptr;
};

/// `parts` is a stack, with the first on top.
void push_parts(const Node& node, std::vector<Part>& parts) {
  auto token = node.tokens.rbegin();
  for (std::size_t children = node.children.size();; --children) {
    for (; token != node.tokens.rend() && token->parts_before >= children; ++token)
      parts.push_back({.token = &token->text});
    if (children == 0) return;
    parts.push_back({.node = &node.children[children - 1]});
  }
}

bool matches(const RowShape& shape, std::span<const std::string_view> pieces, std::vector<Part> parts, Cells& cells) {
  while (!pieces.empty() && (pieces.front() == " " || pieces.front() == "]")) pieces = pieces.subspan(1);
  if (pieces.empty()) return parts.empty();
  if (pieces.front() == "[") {
    return matches(shape, pieces.subspan(1), parts, cells) ||
           matches(shape, {std::ranges::find(pieces, "]"), pieces.end()}, parts, cells);
  }
  const RowCell* cell = cell_of(shape, pieces.front());
  while (!parts.empty()) {
    const Part part = parts.back();
    parts.pop_back();
    if (cell != nullptr) {
      const auto text = part.node != nullptr ? read_cell(*cell, *part.node) : read_cell(*cell, *part.token);
      if (text && matches(shape, pieces.subspan(1), parts, cells)) return cells[cell->key] = *text, true;
    }
    if (part.node == nullptr)
      return cell == nullptr && *part.token == pieces.front() && matches(shape, pieces.subspan(1), parts, cells);
    push_parts(*part.node, parts);
  }
  return false;
}

std::string as_operand(const std::string& expression) {
  const Node node = script::parse_expression({"operand", expression});
  const bool is_loose = node.kind == script::Kind::binary && node.text.find_first_of("+-*/%") == std::string::npos;
  return is_loose ? "(" + expression + ")" : expression;
}

std::string write_cell(const RowCell& cell, const std::string& text) {
  if (text.empty() && !cell.blank.empty()) return cell.blank;
  switch (cell.kind) {
    case RowCell::Kind::expression:
    case RowCell::Kind::column:
      return stored_expression(text);
    case RowCell::Kind::operand:
      return as_operand(stored_expression(text));
    case RowCell::Kind::argument:
      return stored_argument(text);
    case RowCell::Kind::name:
    case RowCell::Kind::identifier:
      return spelt_name(text);
    case RowCell::Kind::type:
      return std::string(script::parse_type({"type", text.empty() ? cell.initial : text}).span.text());
    case RowCell::Kind::text:
      return string_literal(text);
    case RowCell::Kind::word:
      break;
  }
  return std::ranges::count(cell.choices, text, &NamedValue::value) > 0 ? text : cell.initial;
}

}  // namespace

ScriptRow read_row(const std::vector<RowShape>& shapes, const Node& node) {
  for (const RowShape& shape : shapes) {
    ScriptRow row{shape.key};
    if (!matches(shape, pieces_of(shape.pattern), {{.node = &node}}, row.cells)) continue;
    for (const RowCell& cell : shape.cells) row.cells.try_emplace(cell.key);
    return row;
  }
  throw std::logic_error("no shape fits the argument");
}

std::string write_row(const std::vector<RowShape>& shapes, const ScriptRow& row) {
  const auto shape = std::ranges::find(shapes, row.shape, &RowShape::key);
  if (shape == shapes.end()) throw Error("bad-request", "the list has no rows of the shape `{}`", row.shape);
  std::string written;
  std::size_t optional_from = 0;
  bool is_empty = false;
  for (const std::string_view piece : pieces_of(shape->pattern)) {
    if (piece == "[") {
      optional_from = written.size();
    } else if (piece == "]") {
      if (is_empty) written.resize(optional_from);
    } else if (const RowCell* cell = cell_of(*shape, piece)) {
      const auto given = row.cells.find(cell->key);
      const std::string text = given == row.cells.end() ? "" : given->second;
      is_empty = text.empty() && cell->blank.empty();
      written += write_cell(*cell, text);
    } else {
      written += piece;
    }
  }
  return written;
}

Json rows_to_json(const ScriptRows& rows) {
  Json json = Json::array();
  for (const ScriptRow& row : rows) json.push_back({{"shape", row.shape}, {"cells", row.cells}});
  return json;
}

ScriptRows rows_from_json(const Json& json) {
  ScriptRows rows;
  for (const Json& item : json) {
    ScriptRow& row = rows.emplace_back(text_property(item, "shape"));
    for (const auto& [key, text] : object_property(item, "cells"))
      row.cells[key] = text.is_string() ? text.get<std::string>() : "";
  }
  return rows;
}

Json choices_to_json(const std::vector<NamedValue>& choices) {
  Json json = Json::array();
  for (const NamedValue& choice : choices) json.push_back({{"value", choice.value}, {"label", choice.label.json()}});
  return json;
}

Json shapes_to_json(const std::vector<RowShape>& shapes) {
  constexpr auto kinds = std::to_array<std::string_view>(
      {"expression", "column", "column", "argument", "name", "identifier", "type", "text", "word"});
  Json json = Json::array();
  for (const RowShape& shape : shapes) {
    Json cells = Json::array();
    for (const RowCell& cell : shape.cells) {
      cells.push_back({{"key", cell.key},
                       {"kind", kinds.at(static_cast<std::size_t>(cell.kind))},
                       {"label", cell.label.json()},
                       {"initial", cell.initial},
                       {"choices", choices_to_json(cell.choices)}});
      if (!cell.pattern_part.empty()) cells.back()["pattern"] = cell.pattern_part;
      if (cell.input) cells.back()["input"] = *cell.input;
    }
    json.push_back({{"key", shape.key}, {"label", shape.label.json()}, {"cells", std::move(cells)}});
  }
  return json;
}

}  // namespace millrace::designer
