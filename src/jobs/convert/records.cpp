#include "jobs/convert/records.h"

#include <algorithm>

#include "base/diagnostic.h"
#include "base/text.h"

namespace millrace {
namespace {

constexpr std::size_t most_runners_up = 3;
constexpr std::size_t most_suggestions = 8;
constexpr std::size_t most_candidates = 50;

using Names = std::vector<std::string>;

/// Local names below the root.
Names names_of(const ShapeNode& node) {
  if (node.parent->parent == nullptr) return {};
  Names names = names_of(*node.parent);
  names.push_back(node.name.local);
  return names;
}

std::string path_of(const ShapeNode& node) {
  const bool is_root = node.parent->parent == nullptr;
  const std::string above = is_root ? "" : path_of(*node.parent);
  return (above == "/" ? "" : above) + "/" + node.name.local;
}

void find_repeating(const ShapeNode& node, bool only_outermost, std::vector<const ShapeNode*>& found) {
  const bool repeats = (node.lists > 0 && node.instances > 0) || node.repeats_at_top;
  if (repeats) found.push_back(&node);
  if (repeats && only_outermost) return;
  for (const ShapeNode* child : node.children) find_repeating(*child, only_outermost, found);
}

std::vector<const ShapeNode*> repeating_by_values(const ShapeNode& root, bool only_outermost) {
  std::vector<const ShapeNode*> found;
  find_repeating(root, only_outermost, found);
  std::ranges::stable_sort(found, std::greater(), &ShapeNode::values_within);
  return found;
}

[[noreturn]] void refuse(const Shape& shape, const std::string& wanted) {
  Names suggestions;
  for (const ShapeNode* node : repeating_by_values(shape.top(), false)) suggestions.push_back(path_of(*node));
  Names all;
  for (const auto& node : std::span(shape.nodes()).subspan(1)) {
    if (!node->name.attribute) all.push_back(path_of(*node));
  }
  if (suggestions.empty()) suggestions = all;
  suggestions.resize(std::min(suggestions.size(), most_suggestions));
  Error error("no-records", "no input has the path `{}`", wanted);
  error.note("paths that may be records: {}", fmt::join(suggestions, ", ")).suggest(wanted, all);
  const auto ends_alike = std::ranges::find_if(all, [&](const std::string& path) { return path.ends_with(wanted); });
  if (ends_alike != all.end()) error.hint("a path starts at the root: did you mean `{}`?", *ends_alike);
  throw error;
}

/// Makes one node of the children that have this local name, if there are any.
ShapeNode* child_named(Shape& shape, const ShapeNode& parent, const std::string& local, RecordChoice& choice) {
  std::vector<ShapeNode*> matches;
  std::ranges::copy_if(parent.children, std::back_inserter(matches),
                       [&](const ShapeNode* child) { return !child->name.attribute && child->name.local == local; });
  if (matches.empty()) return nullptr;
  choice.unites_names = choice.unites_names || matches.size() > 1;
  ShapeNode& united = shape.unite(matches);
  if (matches.size() > 1 && parent.parent != nullptr) united.lists = std::max(united.lists, 1);
  return &united;
}

std::string explain(const std::vector<const ShapeNode*>& candidates) {
  if (candidates.empty()) return "records: nothing repeats, so each document is a row";
  std::string text = fmt::format("records: {} ({} values)", path_of(*candidates[0]), candidates[0]->values_within());
  for (std::size_t rank = 1; rank < std::min(candidates.size(), 1 + most_runners_up); ++rank) {
    text += fmt::format("{} {} ({})", rank == 1 ? "; --record could also take" : ",", path_of(*candidates[rank]),
                        candidates[rank]->values_within());
  }
  return text;
}

std::vector<RecordCandidate> list_candidates(const ShapeNode& root, std::vector<const ShapeNode*> nodes) {
  for (const ShapeNode* inner : repeating_by_values(root, false)) {
    if (nodes.size() < most_candidates && std::ranges::count(nodes, inner) == 0) nodes.push_back(inner);
  }
  nodes.resize(std::min(nodes.size(), most_candidates));
  std::vector<RecordCandidate> candidates;
  for (const ShapeNode* node : nodes) candidates.push_back({path_of(*node), node->instances, node->values_within()});
  return candidates;
}

}  // namespace

RecordChoice choose_records(Shape& shape, const std::string& wanted, bool is_json) {
  RecordChoice choice;
  Names below_root;
  if (wanted.empty()) {
    const std::vector<ShapeNode*> roots = shape.top().children;
    choice.has_many_roots =
        std::ranges::any_of(roots, [&](const ShapeNode* root) { return root->name.local != roots[0]->name.local; });
    choice.unites_names = roots.size() > 1;
    choice.path = {&shape.unite(roots)};
    const std::vector<const ShapeNode*> candidates = repeating_by_values(*choice.path[0], true);
    choice.explanation = explain(candidates);
    choice.candidates = list_candidates(*choice.path[0], candidates);
    if (!candidates.empty()) below_root = names_of(*candidates[0]);
  } else {
    below_root = split_text(wanted, '/');
    std::erase(below_root, "");
    const std::string root_name = is_json || below_root.empty() ? shape.top().children[0]->name.local : below_root[0];
    if (!is_json && !below_root.empty()) below_root.erase(below_root.begin());
    choice.path = {child_named(shape, shape.top(), root_name, choice)};
    for (const ShapeNode* root : shape.top().children) {
      if (root != choice.path[0]) choice.other_roots.push_back(root->name.local);
    }
  }
  for (const std::string& name : below_root) {
    if (choice.path.back() != nullptr) choice.path.push_back(child_named(shape, *choice.path.back(), name, choice));
  }
  if (choice.path.back() == nullptr) refuse(shape, wanted);
  return choice;
}

}  // namespace millrace
