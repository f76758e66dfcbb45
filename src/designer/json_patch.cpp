#include "designer/json_patch.h"

#include <algorithm>
#include <map>

namespace millrace::designer {
namespace {

using Kind = SpeltJson::Kind;

struct Pairing {
  const SpeltJson* old = nullptr;  ///< Null for what is new.
  const SpeltJson* edited = nullptr;
};

/// In the old order, with each new member after the one that it follows in `edited`.
std::vector<Pairing> paired_members(const SpeltJson& old, const SpeltJson& edited) {
  std::map<std::string_view, const SpeltJson*> by_key;
  for (const SpeltJson& member : old.children) by_key[member.key] = &member;
  std::multimap<const SpeltJson*, Pairing> by_place;
  const SpeltJson* place = nullptr;
  for (const SpeltJson& member : edited.children) {
    const SpeltJson* known = by_key[member.key];
    if (known != nullptr) place = known;
    by_place.emplace(place, Pairing{known, &member});
  }
  std::vector<Pairing> pairings;
  for (const auto& entry : by_place) pairings.push_back(entry.second);
  return pairings;
}

/// Items that are equal pair first, then those of one name, then the rest of each kind in order.
std::vector<Pairing> paired_items(const SpeltJson& old, const SpeltJson& edited) {
  std::vector<Pairing> pairings;
  for (const SpeltJson& item : edited.children) pairings.push_back({.edited = &item});
  std::vector<bool> is_taken(old.children.size());
  const auto pair_by = [&](std::string (*key_of)(const SpeltJson&)) {
    std::multimap<std::string, std::size_t> free;
    for (std::size_t index = 0; index < is_taken.size(); ++index) {
      if (!is_taken[index]) free.emplace(key_of(old.children[index]), index);
    }
    for (Pairing& pairing : pairings) {
      if (pairing.old != nullptr) continue;
      const std::string key = key_of(*pairing.edited);
      const auto first = free.lower_bound(key);
      if (key.empty() || first == free.end() || first->first != key) continue;
      pairing.old = &old.children[first->second];
      is_taken[first->second] = true;
      free.erase(first);
    }
  };
  pair_by([](const SpeltJson& item) { return item.compact(); });
  pair_by([](const SpeltJson& item) { return item.member("name") != nullptr ? item.member("name")->value : ""; });
  pair_by([](const SpeltJson& item) { return std::to_string(static_cast<int>(item.kind)); });
  return pairings;
}

std::string between(const char* begin, const char* end) { return {begin, end}; }
const char* end_of(const SpeltJson& node) { return node.text.data() + node.text.size(); }

/// From the last line end, with the indentation after it. Empty if there is none.
std::string line_start_in(const std::string& gap) {
  const std::size_t end = gap.rfind('\n');
  if (end == std::string::npos) return {};
  const std::size_t begin = end > 0 && gap[end - 1] == '\r' ? end - 1 : end;
  return gap.substr(begin, gap.find_first_not_of(" \t", end + 1) - begin);
}

/// What lies before a container's child, or before its closing bracket.
std::string gap_before(const SpeltJson& parent, std::size_t index) {
  const auto& children = parent.children;
  return between(index == 0 ? parent.text.data() + 1 : end_of(children[index - 1]),
                 index < children.size() ? children[index].head.data() : end_of(parent) - 1);
}

/// A `line` is the line end and the indentation of the line where a value starts; empty if its parent is on one line.
class JsonPatcher {
 public:
  explicit JsonPatcher(const SpeltJson& root) {
    if (root.kind != Kind::object || root.children.empty()) return;
    const std::string line = line_start_in(gap_before(root, 0));
    const std::string_view head = root.children.front().head;
    colon_ = head.substr(head.rfind('"') + 1);
    comma_ = colon_ == ":" ? "," : ", ";
    first_line_ = line.substr(0, line.find('\n') + 1);
    indent_ = line.substr(first_line_.size());
  }

  const std::string& first_line() const { return first_line_; }

  std::string patched(const SpeltJson& old, const SpeltJson& edited, const std::string& line) const {
    if (old.kind != edited.kind || old.children.empty() != edited.children.empty()) return fresh(edited, line);
    if (old.children.empty()) return old.value == edited.value ? std::string(old.text) : edited.compact();
    const std::vector<Pairing> pairings =
        old.kind == Kind::object ? paired_members(old, edited) : paired_items(old, edited);
    // The gaps then hold the members that were repeated, and one of those would come back to life.
    const bool drops_gaps = old.repeats_a_key && (pairings.size() != old.children.size() ||
                                                  std::ranges::count(pairings, nullptr, &Pairing::old) > 0);
    if (drops_gaps) return fresh(edited, line);

    const std::string opening = gap_before(old, 0);
    const std::string inner_line = line_start_in(opening);
    const std::string usual_gap =
        old.children.size() > 1 ? gap_before(old, 1) : (inner_line.empty() ? comma_ : "," + inner_line);
    std::string text(1, old.text.front());
    for (std::size_t index = 0; index < pairings.size(); ++index) {
      const auto [before, now] = pairings[index];
      const std::size_t old_index = before == nullptr ? 0 : before - old.children.data();
      const std::string gap = index == 0 ? opening : (old_index > 0 ? gap_before(old, old_index) : usual_gap);
      text += gap;
      text += before == nullptr ? head_of(*now, edited) + fresh(*now, line_start_in(gap))
                                : std::string(before->head) + patched(*before, *now, line_start_in(gap));
    }
    return text + gap_before(old, old.children.size()) + old.text.back();
  }

 private:
  std::string head_of(const SpeltJson& child, const SpeltJson& parent) const {
    return parent.kind == Kind::object ? json_string(child.key) + colon_ : "";
  }

  std::string fresh(const SpeltJson& value, const std::string& line) const {
    if (value.children.empty()) return value.compact();
    const std::string inner_line = line.empty() ? "" : line + indent_;
    std::string text(1, value.text.front());
    for (const SpeltJson& child : value.children) {
      if (text.size() > 1) text += line.empty() ? comma_ : ",";
      text += inner_line + head_of(child, value) + fresh(child, inner_line);
    }
    return text + line + value.text.back();
  }

  std::string first_line_ = "\n";
  std::string indent_ = "\t";
  std::string colon_ = ": ";
  std::string comma_ = ", ";
};

}  // namespace

std::string patched_json(std::string_view text, const SpeltJson& edited) {
  const SpeltJson old = spelling_of(text);
  const JsonPatcher patcher(old);
  return between(text.data(), old.text.data()) + patcher.patched(old, edited, patcher.first_line()) +
         between(end_of(old), text.data() + text.size());
}

}  // namespace millrace::designer
