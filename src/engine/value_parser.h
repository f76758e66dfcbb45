#pragma once

#include "plan/plan.h"

namespace millrace {

/// Reads a value of one type out of each string of a column, with the readers that files use.
class ValueParser {
 public:
  ValueParser(const InputFormat& format, const Field& field);

  /// Null where the text is null or malformed.
  ArrayPtr parse(const arrow::StringArray& texts) const;

 private:
  using Texts = std::span<const std::string_view>;

  std::string join(Texts texts) const;
  /// Nothing if some text is malformed.
  ArrayPtr parse_together(Texts texts) const;
  void parse_or_halve(Texts texts, arrow::ArrayVector& parts) const;

  Source source_;
  TypePtr type_;
  bool skips_header_;
  Resources resources_;
};

}  // namespace millrace
