#include "formats/documents/outline.h"

#include <algorithm>
#include <limits>

#include "base/diagnostic.h"

namespace millrace {
namespace {

using Container = Outline::Container;
using Cut = Outline::Cut;

/// What a container means to a layout.
struct Meaning {
  const Field* field = nullptr;  ///< None if the container is not read, or is read as one value.
  bool on_path = false;
  const Field* next_on_path = nullptr;
  std::size_t depth = 0;
  std::vector<ByteRange> needed_around;  ///< Sections off the path that are read.
  std::vector<const Field*> found;
  std::int64_t first_on_path = std::numeric_limits<std::int64_t>::max();
};

Piece wrap(const Outline& outline, const std::vector<Meaning>& meanings, Cut from, Cut to) {
  Piece piece{.body = {{from.offset, to.offset}}, .extent = {from.offset, to.offset}};
  for (int index = from.container; index != Outline::none; index = outline.containers[index].parent) {
    std::vector<ByteRange> level{outline.containers[index].opening};
    std::ranges::copy_if(meanings[index].needed_around, std::back_inserter(level),
                         [&](const ByteRange& range) { return range.end <= from.offset; });
    piece.before.insert(piece.before.begin(), level.begin(), level.end());
  }
  for (int index = to.container; index != Outline::none; index = outline.containers[index].parent) {
    Piece::Closing& closing = piece.after.emplace_back(Piece::Closing{.text = outline.containers[index].closing});
    std::ranges::copy_if(meanings[index].needed_around, std::back_inserter(closing.values),
                         [&](const ByteRange& range) { return range.begin >= to.offset; });
  }
  return piece;
}

class Slicer {
 public:
  Slicer(const Outline& outline, const Layout& layout) : outline_(outline), layout_(layout) {
    for (const Container& container : outline.containers) meanings_.push_back(interpret(container));
    std::ranges::sort(unread_, {}, &ByteRange::begin);
  }

  bool may_cut_at(Cut cut) const {
    if (cut.container == Outline::none) return true;
    const Container& container = outline_.containers[cut.container];
    const Meaning& meaning = meanings_[cut.container];
    if (container.is_array) return meaning.on_path;
    if (meaning.next_on_path == nullptr) return false;
    const auto section = std::ranges::upper_bound(container.sections, cut.offset, {}, &Outline::Section::begin) - 1;
    // With a record on each side, neither piece takes the list for empty.
    return meaning.first_on_path < cut.offset && meaning.next_on_path->lists > 0 &&
           layout_.find(*meaning.field, outline_.names[section->name]) == meaning.next_on_path;
  }

  bool has_all_needed_values(int container) const {
    for (; container != Outline::none; container = outline_.containers[container].parent) {
      const Meaning& meaning = meanings_[container];
      for (const Field& field : meaning.field->fields) {
        if (!field.needed || &field == meaning.next_on_path || is_attribute(field)) continue;
        if (field.lists > 0 || std::ranges::find(meaning.found, &field) == meaning.found.end()) return false;
      }
    }
    return true;
  }

  Piece piece(Cut from, Cut to, std::int64_t large_bytes) const {
    Piece piece = wrap(outline_, meanings_, from, to);
    for (auto range = std::ranges::lower_bound(unread_, from.offset, {}, &ByteRange::begin);
         range != unread_.end() && range->end <= to.offset; ++range) {
      if (range->size() < large_bytes) continue;
      piece.body.back().end = range->begin;
      piece.body.push_back({range->end, to.offset});
    }
    return piece;
  }

 private:
  static bool is_attribute(const Field& field) {
    return field.role == Field::Role::attribute ||
           (field.role == Field::Role::declared && field.name.find('@') != std::string::npos);
  }

  Meaning on_path(const Field& field, std::size_t depth) const {
    const Field* next = depth < layout_.sliced.size() ? &field.fields[layout_.sliced[depth]] : nullptr;
    return {.field = &field, .on_path = true, .next_on_path = next, .depth = depth};
  }

  Meaning place(const Container& container) const {
    if (container.parent == Outline::none && container.name == Outline::none) {
      return layout_.wraps_document ? on_path(layout_.row.fields[0], 1) : on_path(layout_.row, 0);
    }
    const Meaning top = on_path(layout_.row, 0);
    const Meaning& outer = container.parent == Outline::none ? top : meanings_[container.parent];
    if (outer.field == nullptr) return {};
    if (container.name == Outline::none) {
      return outer.on_path && !container.is_array ? on_path(*outer.field, outer.depth) : Meaning{};
    }
    const Field* field = layout_.find(*outer.field, outline_.names[container.name]);
    if (field == nullptr || !field->needed) return {};
    const bool is_sliced = field == outer.next_on_path && (!container.is_array || field->lists == 1);
    return is_sliced ? on_path(*field, outer.depth + 1) : Meaning{.field = field};
  }

  Meaning interpret(const Container& container) {
    Meaning meaning = place(container);
    if (meaning.field == nullptr || container.is_array) return meaning;
    const Field* text = meaning.field->text_field();
    if (meaning.field->is_leaf() || meaning.field->is_map || (text != nullptr && text->needed)) return {};
    std::vector<std::optional<const Field*>> fields(outline_.names.size());
    for (std::size_t index = 0; index < container.sections.size(); ++index) {
      const int name = container.sections[index].name;
      if (!fields[name])
        meaning.found.push_back(fields[name].emplace(layout_.find(*meaning.field, outline_.names[name])));
      const Field* field = fields[name].value_or(nullptr);
      const ByteRange range = container.range_of(index);
      if (field != nullptr && field == meaning.next_on_path) {
        meaning.first_on_path = std::min(meaning.first_on_path, range.begin);
      } else if (field != nullptr && field->needed) {
        meaning.needed_around.push_back(range);
      } else if (field != nullptr || layout_.unknown == Layout::Unknown::skip) {
        unread_.push_back(range);
      } else if (layout_.unknown == Layout::Unknown::drift) {
        throw DriftFound{};
      }
    }
    return meaning;
  }

  const Outline& outline_;
  const Layout& layout_;
  std::vector<Meaning> meanings_;
  std::vector<ByteRange> unread_;
};

}  // namespace

int Outline::number_of(const DocumentName& name) {
  const auto [entry, is_new] = numbers_.try_emplace(name.identity(), static_cast<int>(names.size()));
  if (is_new) names.push_back(name);
  return entry->second;
}

std::int64_t Piece::bytes() const {
  std::int64_t total = 0;
  for (const ByteRange& range : before) total += range.size();
  for (const ByteRange& range : body) total += range.size();
  for (const Closing& closing : after) {
    for (const ByteRange& range : closing.values) total += range.size();
  }
  return total;
}

std::vector<Piece> bare_pieces(const Outline& outline, std::int64_t size) {
  const std::vector<Meaning> meanings(outline.containers.size());
  std::vector<Piece> pieces;
  Cut from;
  for (const Cut& cut : outline.cuts) pieces.push_back(wrap(outline, meanings, std::exchange(from, cut), cut));
  pieces.push_back(wrap(outline, meanings, from, {size}));
  return pieces;
}

std::vector<Piece> sliced_pieces(const Outline& outline, std::int64_t size, const Layout& layout, std::int64_t from,
                                 const Resources& resources) {
  const Slicer slicer(outline, layout);
  std::vector<Piece> pieces;
  Cut start;
  for (const Cut& cut : outline.cuts) {
    if (cut.offset == from) start = cut;
    if (cut.offset <= from || !slicer.may_cut_at(cut)) continue;
    Piece piece = slicer.piece(start, cut, resources.morsel_bytes);
    // Every piece reads the values around it again, so they must not outweigh it.
    if (piece.bytes() > (2 * piece.extent.size()) + (1 << 16)) continue;
    pieces.push_back(std::move(piece));
    start = cut;
  }
  pieces.push_back(slicer.piece(start, {size}, resources.morsel_bytes));
  return pieces;
}

std::optional<Piece> wrapping_known_at_first_cut(const Outline& outline, const Layout& layout) {
  const Slicer slicer(outline, layout);
  const Cut cut = outline.cuts.front();
  if (!slicer.may_cut_at(cut) || !slicer.has_all_needed_values(cut.container)) return std::nullopt;
  return slicer.piece(cut, cut, 0);
}

void check_size(const Piece& piece, const std::string& file, const Layout& layout, const Resources& resources) {
  // The text, its index and its columns are in memory together; offsets into a column have 31 bits.
  const std::int64_t most =
      std::min<std::int64_t>(resources.memory_bytes / 3, std::numeric_limits<std::int32_t>::max());
  if (piece.bytes() <= most) return;
  Error error("document-too-large", "{} MB of this document would be one row, and at most {} MB can be",
              piece.bytes() >> 20, most >> 20);
  if (!layout.whole_for.empty()) error.note("`{}` needs it whole", layout.whole_for);
  throw error.in_file(file).hint(
      "unroll its records (foldDown, or --record), leave out large lists, or raise --memory");
}

}  // namespace millrace
