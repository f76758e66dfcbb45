#include "formats/json/json_surveyor.h"

#include "base/limits.h"
#include "formats/json/json_walk.h"

namespace millrace {
namespace {

class Surveyor {
 public:
  explicit Surveyor(const SurveyOptions& options) : options_(options), root_(add(shape_.top(), "")) {}

  Shape run(const JsonPiece& piece) {
    std::int64_t rows = 0;
    for_each_json_row(piece, [&](auto& value, bool in_array) {
      if (++rows > 1 || in_array) root_->node.repeats_at_top = true;
      visit(*root_, value, 0, 1);
    });
    return std::move(shape_);
  }

 private:
  struct Path {
    ShapeNode& node;
    KeyCache<Path> keys;
  };

  Path* add(ShapeNode& parent, std::string key) {
    ShapeNode& node = shape_.child(parent, {.local = std::move(key)});
    if (node.values == 0) node.types = TypeEvidence(true);
    if (!options_.types) node.types.observe_text();
    return &paths_.emplace_back(Path{node});
  }

  template <class Value>
  void visit(Path& path, Value& value, int lists, int depth) {
    if (depth > limits::nesting_depth) {
      throw Error("too-deep", "objects and arrays are nested more than {} deep", limits::nesting_depth);
    }
    ShapeNode& node = path.node;
    const JsonType type = value.type();
    if (type != JsonType::array) ++node.instances;
    if (type != JsonType::array && type != JsonType::null) node.fewest_lists = std::min(node.fewest_lists, lists);
    if (type == JsonType::object) {
      visit_object(path, value.get_object(), depth);
    } else if (type == JsonType::array) {
      node.lists = std::max(node.lists, lists + 1);
      for (simdjson::ondemand::value item : value.get_array()) visit(path, item, lists + 1, depth + 1);
    } else if (type == JsonType::string) {
      const std::string_view text = string_of(value);
      ++node.values;
      node.bytes += std::ssize(text);
      if (options_.is_null(text)) return;
      node.has_strings = true;
      node.types.observe_string(text);
    } else if (const std::string_view literal = literal_of(value); type != JsonType::null) {
      ++node.values;
      node.bytes += std::ssize(literal);
      if (!options_.is_null(literal)) node.types.observe_literal(literal);
    }
  }

  void visit_object(Path& path, simdjson::ondemand::object object, int depth) {
    ShapeNode& node = path.node;
    ++node.marks.instance;
    std::size_t cursor = 0;
    for (simdjson::ondemand::field member : object) {
      Path& child = path.keys.find(member, cursor, [&](std::string key) { return add(node, std::move(key)); });
      child.node.begin_instance();
      visit(child, member.value(), 0, depth + 1);
    }
    // Where no object has a key, `{}` is kept as text.
    if (cursor > 0) return;
    node.has_empty_objects = true;
    node.types.observe_text();
  }

  const SurveyOptions& options_;
  Shape shape_;
  std::deque<Path> paths_;
  Path* root_;
};

}  // namespace

Shape survey_json_piece(const JsonPiece& piece, const SurveyOptions& options) { return Surveyor(options).run(piece); }

}  // namespace millrace
