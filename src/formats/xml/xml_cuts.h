#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "formats/xml/xml_surveyor.h"

namespace millrace {

/// Guesses cuts from one that is known: the same start tag, indented alike, a morsel further on.
/// The tag may sit in a comment, in CDATA or inside itself, so whoever reads up to a guess checks it.
class CutGuesser {
 public:
  CutGuesser(const TextInput& input, std::int64_t known_cut, const Resources& resources);

  /// The next guess after a cut, or the end of the file if that is near. Nothing if the tag does not come soon.
  std::optional<std::int64_t> after(std::int64_t cut) const;

 private:
  const TextInput* input_;
  std::int64_t spacing_;
  std::string pattern_;
  std::size_t indent_ = 0;
};

/// Joins a document's stretches, in order, into its outline.
class OutlineBuilder {
 public:
  /// Also marks, in the stretch's shape, the children that repeat one in an earlier stretch.
  void add(const Stretch& stretch, const TextInput& input);
  Outline& outline() { return outline_; }

 private:
  int record(const Stretch::Element& element, int parent, const TextInput& input);

  Outline outline_;
  std::map<std::int64_t, int> container_at_;
  std::vector<std::set<int>> names_in_;
};

}  // namespace millrace
