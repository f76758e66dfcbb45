#include "formats/xml/xml_columns.h"

#include <deque>

#include "formats/documents/field_builder.h"
#include "formats/file_reader.h"
#include "formats/xml/xml_parser.h"
#include "types/type_names.h"

namespace millrace {
namespace {

/// Writes values straight into columns as the parser meets them.
class ColumnFiller {
 public:
  struct Node {
    FieldBuilder* builder = nullptr;  ///< None if the element or attribute is not read.
    FieldBuilder* parent = nullptr;
    FieldBuilder* own_text = nullptr;  ///< The builder itself for a leaf, or a struct's text field.
    bool only_own_text = false;
    bool rejects_text = false;
    /// The elements, this one included, whose text takes in this one's.
    std::vector<Node*> collectors;
    std::int64_t text_begin = -1;
    bool has_own_text = false;
  };

  ColumnFiller(const Layout& layout, std::int64_t bytes) : layout_(layout), rows_(layout.row) {
    rows_.expect_piece(bytes);
    rows_.begin_value(0);
  }

  Batch finish() { return rows_.finish_rows(); }

  Node* document() { return &nodes_.emplace_back(Node{.builder = &rows_}); }

  Node* bind(Node* parent, const DocumentName& name) {
    Node& node = nodes_.emplace_back(Node{.parent = parent->builder});
    if (!name.attribute) node.collectors = parent->collectors;
    const Field* field = parent->builder == nullptr ? nullptr : field_for(*parent->builder, name);
    if (field == nullptr || !layout_.reads(*field)) return &node;
    node.builder = &parent->builder->child(*field);
    if (field->is_map || (name.attribute && !field->is_leaf())) {
      throw Error("bad-projection", "`{}` cannot be read as {}", node.builder->path(),
                  type_name(*field->to_arrow()->type()));
    }
    const Field* text = field->text_field();
    if (field->is_leaf()) node.own_text = node.builder;
    if (text != nullptr && text->needed) node.own_text = &node.builder->child(*text);
    node.only_own_text = node.own_text != nullptr && node.collectors.empty();
    node.rejects_text =
        !field->is_leaf() && text == nullptr && (layout_.unknown != Layout::Unknown::skip || layout_.left_out);
    if (node.own_text != nullptr) node.collectors.push_back(&node);
    return &node;
  }

  static void start(Node* node, ByteRange /*tag*/) {
    if (node->builder == nullptr) return;
    node->builder->begin_value(node->builder->add_lone_item(0, node->parent->current_row()));
    if (node->own_text != node->builder && node->own_text != nullptr) {
      node->own_text->begin_value(node->builder->current_row());
    }
  }

  static void attribute(Node* node, std::string_view value) {
    if (node->builder == nullptr) return;
    node->builder->begin_value(node->builder->add_lone_item(0, node->parent->current_row()));
    append(node->builder->text(), value);
  }

  static bool wants_space(const Node* node) { return !node->collectors.empty(); }

  void text(Node* node, std::string_view part) const {
    if (!node->has_own_text && (node->rejects_text || node->own_text != nullptr) && !trim_xml_space(part).empty()) {
      if (node->rejects_text) layout_.meet_unknown("the text of " + node->builder->path());
      node->has_own_text = true;
    }
    for (Node* collector : node->collectors) {
      RawBuffer<char>& bytes = collector->own_text->text().bytes();
      if (collector->text_begin < 0) collector->text_begin = bytes.size();
      bytes.append(part.data(), std::ssize(part));
    }
  }

  static void end(Node* node, std::int64_t /*offset*/) {
    if (node->own_text != nullptr) end_collected_text(*node);
  }

  void end_with_text(Node* node, std::string_view part) const {
    if (node->only_own_text) [[likely]] {
      append(node->own_text->text(), part);
    } else if (node->rejects_text || !node->collectors.empty()) {
      text(node, part);
      end(node, 0);
    }
  }

 private:
  static void append(TextBuilder& column, std::string_view value) {
    value = trim_xml_space(value);
    value.empty() ? column.append_null() : column.append_padded(value);
  }

  [[gnu::noinline]] static void end_collected_text(Node& node) {
    TextBuilder& column = node.own_text->text();
    RawBuffer<char>& bytes = column.bytes();
    const std::int64_t begin = node.text_begin < 0 ? bytes.size() : node.text_begin;
    const bool keep = node.has_own_text || node.own_text->field().role != Field::Role::text;
    const std::string_view value = keep ? trim_xml_space(view_of(bytes).substr(begin)) : "";
    if (!value.empty()) std::memmove(&bytes[begin], value.data(), value.size());
    bytes.truncate(begin + std::ssize(value));
    value.empty() ? column.append_null() : column.end_value();
    node.text_begin = -1;
    node.has_own_text = false;
  }

  [[noreturn]] void refuse_root(const DocumentName& name) const {
    std::vector<std::string> declared;
    for (const Field& field : layout_.row.fields) declared.push_back(field.name);
    throw Error("bad-projection", "the root element is `{}`, but the projection has `{}`", name.as_written(),
                fmt::join(declared, "`, `"))
        .note("every value would be null")
        .hint("{}", name.uri.empty() ? "names in XML keep their case"
                                     : "to read any prefix, map its namespace in namespacePrefixes");
  }

  const Field* field_for(FieldBuilder& parent, const DocumentName& name) const {
    const Field& outer = parent.field();
    if (const Field* field = parent.find(layout_, name)) return field;
    if (is_schema_hint(name)) return nullptr;
    if (!outer.is_leaf() || layout_.unknown == Layout::Unknown::error || (name.attribute && layout_.left_out)) {
      layout_.meet_unknown(parent.path() + "/" + name.as_written());
      if (&parent == &rows_ && !layout_.allows_other_roots) refuse_root(name);
    } else if (!name.attribute && outer.check != Field::Check::none) {
      throw Error("bad-projection", "`{}` should be a plain value, but holds the element `{}`", parent.path(),
                  name.as_written());
    } else if (!name.attribute && outer.needed && outer.type->id() != arrow::Type::STRING) {
      throw Error("bad-projection", "`{}` is declared as {}, but holds the element `{}`", parent.path(),
                  type_name(*outer.type), name.as_written())
          .hint("declare it as a structure, or as a string to get its whole text");
    }
    return nullptr;
  }

  const Layout& layout_;
  FieldBuilder rows_;
  std::deque<Node> nodes_;
};

}  // namespace

Batch read_xml_piece(const XmlText& text, const Piece& piece, bool is_guess, const Layout& layout) {
  ColumnFiller filler(layout, piece.bytes());
  XmlParser parser(text, filler);
  try {
    for (const ByteRange& range : piece.before) parser.parse(range);
    parser.watch_depth();
    for (const ByteRange& range : piece.body) parser.parse(range);
    if (is_guess && !parser.kept_depth()) throw WrongCut{};
    for (const Piece::Closing& closing : piece.after) {
      for (const ByteRange& range : closing.values) parser.parse(range);
      parser.parse(std::string_view(closing.text));
    }
    parser.end_document();
  } catch (XmlFault& fault) {
    if (is_guess) throw WrongCut{};
    fault.raise(*text.input);
  }
  return filler.finish();
}

}  // namespace millrace
