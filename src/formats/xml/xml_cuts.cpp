#include "formats/xml/xml_cuts.h"

#include <algorithm>

namespace millrace {
namespace {

constexpr std::string_view name_ends = " \t\r\n/>";
constexpr std::int64_t longest_pattern_part = 256;

}  // namespace

CutGuesser::CutGuesser(const TextInput& input, std::int64_t known_cut, const Resources& resources)
    : input_(&input), spacing_(resources.morsel_bytes) {
  const std::int64_t before = std::min(known_cut, longest_pattern_part);
  RawBuffer<char> bytes;
  input.read(known_cut - before, before + longest_pattern_part, bytes);
  const std::string_view text = view_of(bytes);
  const std::size_t line_begin = text.substr(0, before).find_last_not_of(" \t");
  const std::size_t begin = line_begin != std::string_view::npos && text[line_begin] == '\n' ? line_begin : before;
  indent_ = before - begin;
  pattern_ = text.substr(begin, text.find_first_of(name_ends, before) - begin);
}

std::optional<std::int64_t> CutGuesser::after(std::int64_t cut) const {
  const std::int64_t limit = cut + (4 * spacing_);
  const std::int64_t step = std::min<std::int64_t>(spacing_, 1 << 14);
  RawBuffer<char> bytes;
  for (std::int64_t offset = cut + spacing_; offset < std::min(limit, input_->size()); offset += step) {
    input_->read(offset, step + std::ssize(pattern_), bytes);
    const std::string_view text = view_of(bytes);
    for (std::size_t at = text.find(pattern_); at != std::string_view::npos; at = text.find(pattern_, at + 1)) {
      const std::size_t end = at + pattern_.size();
      if (end < text.size() && name_ends.find(text[end]) != std::string_view::npos) return offset + at + indent_;
    }
  }
  return limit >= input_->size() ? std::optional(input_->size()) : std::nullopt;
}

void OutlineBuilder::add(const Stretch& stretch, const TextInput& input) {
  for (const Stretch::Element& element : stretch.closed) record(element, Outline::none, input);
  int container = Outline::none;
  for (const Stretch::Element& element : stretch.open) container = record(element, container, input);
  if (container != Outline::none) outline_.cuts.push_back({stretch.end, container});
}

int OutlineBuilder::record(const Stretch::Element& element, int parent, const TextInput& input) {
  const auto [entry, is_new] = container_at_.try_emplace(element.opening.begin, static_cast<int>(names_in_.size()));
  if (is_new) {
    RawBuffer<char> tag;
    input.read(element.opening.begin + 1, element.opening.size() - 1, tag);
    outline_.containers.push_back({
        .parent = parent,
        .name = outline_.number_of(element.node->name),
        .opening = element.opening,
        .closing = fmt::format("</{}>", view_of(tag).substr(0, view_of(tag).find_first_of(name_ends))),
    });
    names_in_.emplace_back();
  }
  Outline::Container& container = outline_.containers[entry->second];
  container.content_end = element.content_end > 0 ? element.content_end : input.size();
  for (const Stretch::Element::Section& section : element.sections) {
    // The child at a cut is met by the stretches on both sides.
    if (!container.sections.empty() && container.sections.back().begin == section.begin) continue;
    const int name = outline_.number_of(section.child->name);
    if (!names_in_[entry->second].insert(name).second) section.child->lists = 1;
    if (container.sections.empty() || container.sections.back().name != name) {
      container.sections.push_back({section.begin, name});
    }
  }
  return entry->second;
}

}  // namespace millrace
