#include "formats/documents/shape.h"

#include "base/diagnostic.h"
#include "base/limits.h"

namespace millrace {
namespace {

void add_facts(ShapeNode& node, const ShapeNode& other) {
  node.values += other.values;
  node.bytes += other.bytes;
  node.instances += other.instances;
  node.types.merge(other.types);
  node.lists = std::max(node.lists, other.lists);
  node.repeats_at_top = node.repeats_at_top || other.repeats_at_top;
  node.has_empty_objects = node.has_empty_objects || other.has_empty_objects;
  node.fewest_lists = std::min(node.fewest_lists, other.fewest_lists);
  node.mixed = node.mixed || other.mixed;
  node.has_strings = node.has_strings || other.has_strings;
}

}  // namespace

std::int64_t ShapeNode::values_within() const {
  std::int64_t total = values;
  for (const ShapeNode* child : children) total += child->values_within();
  return total;
}

std::int64_t ShapeNode::bytes_within() const {
  std::int64_t total = bytes + (values * (3 + (lists > 0 ? 0 : std::ssize(name.local) + 3)));
  for (const ShapeNode* child : children) total += child->bytes_within();
  return total;
}

Shape::Shape() { nodes_.push_back(std::make_unique<ShapeNode>()); }

ShapeNode& Shape::child(ShapeNode& parent, const DocumentName& name) {
  ShapeNode*& child = parent.children_by_identity[name.identity()];
  if (child != nullptr) return *child;
  if (nodes_.size() > limits::document_paths) {
    throw Error("too-many-paths", "the input has more than {} different paths", limits::document_paths)
        .note("the last is `{}` in `{}`", name.as_written(), parent.name.as_written())
        .hint("names that are really data, such as ids, need a flow that declares their parent as a map");
  }
  nodes_.push_back(
      std::make_unique<ShapeNode>(ShapeNode{.parent = &parent, .first_seen = nodes_.size(), .name = name}));
  parent.children.push_back(nodes_.back().get());
  return *(child = nodes_.back().get());
}

void Shape::merge(const Shape& later) {
  std::vector<ShapeNode*> own{&top()};
  add_facts(top(), later.top());
  for (std::size_t index = 1; index < later.nodes_.size(); ++index) {
    const ShapeNode& node = *later.nodes_[index];
    own.push_back(&child(*own[node.parent->first_seen], node.name));
    add_facts(*own.back(), node);
  }
}

ShapeNode& Shape::unite(const std::vector<ShapeNode*>& siblings) {
  ShapeNode& first = *siblings.front();
  for (ShapeNode* sibling : std::span(siblings).subspan(1)) {
    absorb(first, *sibling);
    std::erase(first.parent->children, sibling);
  }
  return first;
}

void Shape::absorb(ShapeNode& node, const ShapeNode& other) {
  add_facts(node, other);
  node.first_seen = std::min(node.first_seen, other.first_seen);
  for (const ShapeNode* other_child : other.children) absorb(child(node, other_child->name), *other_child);
}

}  // namespace millrace
