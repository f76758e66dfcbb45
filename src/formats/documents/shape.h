#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/limits.h"
#include "formats/documents/outline.h"
#include "formats/layout.h"
#include "types/type_evidence.h"

namespace millrace {

/// What documents hold at one path.
struct ShapeNode {
  /// Which instance of a node something was last seen in. Only a survey in progress uses these.
  struct Marks {
    std::int64_t instance = 0;
    std::int64_t parent_instance = -1;
    std::int64_t text = -1;
    std::int64_t child = -1;
  };

  ShapeNode* parent = nullptr;
  Marks marks;
  std::int64_t values = 0;  ///< Its own texts, attribute values or JSON scalars.
  std::int64_t bytes = 0;   ///< Their length.
  std::int64_t instances = 0;
  TypeEvidence types;
  int lists = 0;
  int fewest_lists = limits::nesting_depth;  ///< Around any JSON value that is neither an array nor null.
  bool mixed = false;                        ///< Some instance has both text and child elements.
  bool has_strings = false;                  ///< JSON strings, as opposed to numbers and booleans.
  bool has_empty_objects = false;
  bool repeats_at_top = false;  ///< A file holds several JSON documents, or an array of them.
  std::size_t first_seen = 0;
  DocumentName name;
  std::vector<ShapeNode*> children;
  std::unordered_map<std::string, ShapeNode*> children_by_identity;

  std::int64_t values_within() const;
  /// About how long all its instances are as JSON.
  std::int64_t bytes_within() const;

  /// Counts a new instance. A second one in the same parent makes this a list.
  void begin_instance() {
    if (marks.parent_instance == parent->marks.instance && lists == 0) lists = 1;
    marks.parent_instance = parent->marks.child = parent->marks.instance;
    ++marks.instance;
  }
};

/// Every path in some documents, in first-seen order. The children of `top` are the root elements; a JSON document
/// is a root with no name.
class Shape {
 public:
  Shape();

  ShapeNode& top() { return *nodes_.front(); }
  const ShapeNode& top() const { return *nodes_.front(); }
  const std::vector<std::unique_ptr<ShapeNode>>& nodes() const { return nodes_; }

  /// Adds the child if it is new.
  ShapeNode& child(ShapeNode& parent, const DocumentName& name);
  /// Adds what later documents hold.
  void merge(const Shape& later);
  /// Makes one node of some siblings, as if they had one name.
  ShapeNode& unite(const std::vector<ShapeNode*>& siblings);

 private:
  void absorb(ShapeNode& node, const ShapeNode& other);

  std::vector<std::unique_ptr<ShapeNode>> nodes_;
};

/// What a survey looks for besides paths.
struct SurveyOptions {
  bool types = false;
  bool doubles = false;  ///< Whether `double` is a candidate for text that a decimal could hold.
  std::vector<std::string> null_texts;

  bool is_null(std::string_view text) const {
    return !null_texts.empty() && std::ranges::find(null_texts, text) != null_texts.end();
  }
};

/// Takes a file's shape, and its outline if it is large.
using SurveyHandler = std::function<void(const Shape& shape, std::shared_ptr<const Outline> outline)>;

}  // namespace millrace
