#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "types/type_evidence.h"

namespace millrace {

/// What a sort key's texts have shown of how they should be ordered.
class KeyEvidence {
 public:
  void observe(const arrow::StringArray& texts);
  void merge(const KeyEvidence& other);

  struct Reading {
    TypePtr type;
    std::optional<std::string> comma;  ///< What a comma in a number stands for: nothing, or the point.
  };
  /// Fails on a key that is numbers but for a few marks, since neither order would be what was meant.
  Reading reading(const std::string& column) const;

 private:
  void observe(std::string_view text);

  /// The values as they are; with commas between thousands taken out; with a decimal comma made a point.
  TypeEvidence plain_{true};
  TypeEvidence grouped_{true};
  TypeEvidence decimal_comma_{true};
  std::int64_t numbers_ = 0;
  std::int64_t others_ = 0;
  std::set<std::string> marks_;  ///< The first few different values that are not numbers.
};

}  // namespace millrace
