#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/resources.h"
#include "formats/layout.h"

namespace millrace {

struct ByteRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return end - begin; }
  double share_of(std::int64_t total) const { return static_cast<double>(size()) / static_cast<double>(total + 1); }
};

/// Where a large document can be cut, and what lies around each cut.
struct Outline {
  static constexpr int none = -1;

  /// Children of one name in a row. It lasts until the next section, or the end of its container.
  struct Section {
    std::int64_t begin;
    int name;
  };
  /// An element, object or array that is open at some cut.
  struct Container {
    int parent = none;
    int name = none;  ///< An item of a JSON array has none, nor has a JSON document.
    bool is_array = false;
    ByteRange opening;  ///< The start tag; in JSON, the key and the bracket.
    std::int64_t content_end = 0;
    std::string closing;
    std::vector<Section> sections;

    ByteRange range_of(std::size_t section) const {
      return {sections[section].begin, section + 1 < sections.size() ? sections[section + 1].begin : content_end};
    }
  };
  /// Just before a child of `container`, or between two JSON documents.
  struct Cut {
    std::int64_t offset = 0;
    int container = none;
  };

  std::vector<DocumentName> names;
  std::vector<Container> containers;  ///< Parents come first.
  std::vector<Cut> cuts;

  /// The number of a name, which is added if it is new.
  int number_of(const DocumentName& name);

 private:
  std::unordered_map<std::string, int> numbers_;
};

/// A document this small is read in one piece.
inline bool is_small_document(std::int64_t size, const Resources& resources) {
  return size <= 2 * resources.morsel_bytes;
}

/// A small, whole document that stands for a stretch of a large one.
struct Piece {
  std::vector<ByteRange> before;  ///< What opens the containers around the body, and the values in them.
  std::vector<ByteRange> body;
  struct Closing {
    std::vector<ByteRange> values;
    std::string text;
  };
  std::vector<Closing> after;
  ByteRange extent;

  static Piece whole(std::int64_t size) { return {.body = {{0, size}}, .extent = {0, size}}; }
  std::int64_t bytes() const;
};

/// Pieces with only their brackets around them, one for each cut. They serve to survey a document.
std::vector<Piece> bare_pieces(const Outline& outline, std::int64_t size);

/// Cuts a document so that its pieces, each read as a document, have the slices that `layout` allows.
/// `from` is 0 or the offset of a cut.
std::vector<Piece> sliced_pieces(const Outline& outline, std::int64_t size, const Layout& layout, std::int64_t from,
                                 const Resources& resources);

/// Given the outline of a document up to its first cut, a piece with no body that can wrap any later run of records
/// of that container. There is none if a value that is needed might still follow.
std::optional<Piece> wrapping_known_at_first_cut(const Outline& outline, const Layout& layout);

/// Refuses a piece that the memory budget cannot hold.
void check_size(const Piece& piece, const std::string& file, const Layout& layout, const Resources& resources);

}  // namespace millrace
