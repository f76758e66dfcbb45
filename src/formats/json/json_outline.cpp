#include "formats/json/json_outline.h"

#include <array>

#include "base/limits.h"

namespace millrace {
namespace {

constexpr std::array<bool, 256> byte_set(std::string_view bytes) {
  std::array<bool, 256> set{};
  for (const char byte : bytes) set[static_cast<unsigned char>(byte)] = true;
  set[0] = true;
  return set;
}
constexpr auto structure_bytes = byte_set("\"{}[],");
constexpr auto string_stops = byte_set("\"\\");

class Outliner {
 public:
  Outliner(const TextInput& input, const Resources& resources) : input_(input), resources_(resources) {}

  Outline run() {
    for (std::int64_t offset = 0; offset < input_.size() && !lost_;) {
      resources_.cancellation->check();
      offset = scan_block(offset);
    }
    return std::move(outline_);
  }

 private:
  struct Open {
    bool is_array;
    ByteRange opening;
    std::size_t first_key;  ///< In `keys_`.
    int container = Outline::none;
  };

  /// Returns where to go on.
  std::int64_t scan_block(std::int64_t begin) {
    input_.read(begin, std::min<std::int64_t>(resources_.morsel_bytes, 1 << 18), block_);
    const char* at = block_.data();
    for (; at < block_.end() && !lost_; ++at) {
      const auto& stops = in_string_ ? string_stops : structure_bytes;
      while (!stops[static_cast<unsigned char>(*at)]) ++at;
      if (at == block_.end()) break;
      const std::int64_t offset = begin + (at - block_.data());
      if (*at == '"') {
        in_string_ = !in_string_;
        if (std::exchange(expects_key_, false)) keys_.push_back(offset);
      } else if (*at == '\\') {
        ++at;
      } else if (*at == ',') {
        after_comma(offset + 1);
      } else if (*at == '{' || *at == '[') {
        if (open_.empty() && is_due(offset)) return cut_between_documents(offset);
        enter(*at == '[', offset);
      } else if (*at != 0) {
        leave(offset);
      }
    }
    return begin + (at - block_.data());
  }

  bool is_due(std::int64_t offset) const { return after_large_ || offset - last_cut_ >= resources_.morsel_bytes; }

  void cut(std::int64_t offset, int container) {
    outline_.cuts.push_back({offset, container});
    last_cut_ = offset;
    after_large_ = false;
  }

  /// In valid JSON, a line break between `}` and `{` can only part two documents, so JSON Lines need no scan.
  std::int64_t cut_between_documents(std::int64_t offset) {
    cut(offset, Outline::none);
    while (true) {
      const std::int64_t from = last_cut_ + resources_.morsel_bytes;
      if (from >= input_.size()) return last_cut_;
      input_.read(from, 1 << 15, block_);
      const std::string_view text = view_of(block_);
      const std::size_t found = text.find("\n{");
      if (found == std::string_view::npos) return last_cut_;
      const std::string_view before = text.substr(0, found);
      if (!before.ends_with('}') && !before.ends_with("}\r")) return last_cut_;
      cut(from + static_cast<std::int64_t>(found) + 1, Outline::none);
    }
  }

  void after_comma(std::int64_t offset) {
    if (open_.empty()) return;
    const Open& inner = open_.back();
    expects_key_ = !inner.is_array;
    if (inner.is_array && is_due(offset) && offset - inner.opening.begin >= resources_.morsel_bytes) {
      cut(offset, add_open_containers());
    }
  }

  void enter(bool is_array, std::int64_t offset) {
    const bool has_key = !open_.empty() && !open_.back().is_array && keys_.size() > open_.back().first_key;
    open_.push_back({is_array, {has_key ? keys_.back() : offset, offset + 1}, keys_.size()});
    expects_key_ = !is_array;
    if (open_.size() > limits::nesting_depth) {
      throw Error("too-deep", "objects and arrays are nested more than {} deep", limits::nesting_depth)
          .in_file(input_.name(), input_.line_at(offset));
    }
  }

  void leave(std::int64_t offset) {
    lost_ = open_.empty();
    if (lost_) return;
    const Open inner = open_.back();
    open_.pop_back();
    if (inner.container != Outline::none) {
      after_large_ = true;
      outline_.containers[inner.container].content_end = offset;
      for (const std::int64_t key : std::span(keys_).subspan(inner.first_key)) {
        outline_.containers[inner.container].sections.push_back({key, name_at(key)});
      }
    }
    keys_.resize(inner.first_key);
    expects_key_ = false;
  }

  int add_open_containers() {
    int parent = Outline::none;
    for (Open& open : open_) {
      if (open.container == Outline::none) {
        open.container = static_cast<int>(outline_.containers.size());
        outline_.containers.push_back({
            .parent = parent,
            .name = open.opening.size() > 1 ? name_at(open.opening.begin) : Outline::none,
            .is_array = open.is_array,
            .opening = open.opening,
            .content_end = input_.size(),
            .closing = open.is_array ? "]" : "}",
        });
      }
      parent = open.container;
    }
    return parent;
  }

  int name_at(std::int64_t key) {
    RawBuffer<char> bytes;
    for (std::int64_t length = 256;; length *= 16) {
      input_.read(key, length, bytes);
      std::int64_t end = 1;
      while (end < bytes.size() && bytes[end] != '"') end += bytes[end] == '\\' ? 2 : 1;
      if (end >= bytes.size() && bytes.size() == length) continue;
      const Json name = Json::parse(view_of(bytes).substr(0, end + 1), nullptr, /*allow_exceptions=*/false);
      return outline_.number_of({.local = name.is_string() ? name.get<std::string>() : ""});
    }
  }

  const TextInput& input_;
  const Resources& resources_;
  Outline outline_;
  RawBuffer<char> block_;
  std::vector<Open> open_;
  std::vector<std::int64_t> keys_;  ///< Where the keys of the open objects are.
  std::int64_t last_cut_ = 0;
  bool in_string_ = false;
  bool expects_key_ = false;
  bool after_large_ = false;
  bool lost_ = false;
};

}  // namespace

Outline outline_json(const TextInput& input, const Resources& resources) {
  return is_small_document(input.size(), resources) ? Outline() : Outliner(input, resources).run();
}

}  // namespace millrace
