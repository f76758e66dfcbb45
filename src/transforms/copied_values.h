#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "types/batch.h"

/// How a Copy converts and spells values. Its rules are those of .NET, where a flow's are Java's.
namespace millrace {

/// What one side of a mapping says of its column. Any part may be empty.
struct MappedType {
  std::string name;  ///< An interim type, such as `Int32`.
  int precision = 0;
  int scale = 0;
  std::string format;
  std::string culture;
};

struct CopyRules {
  /// What the sink takes.
  enum class Spelling : std::uint8_t { typed, text, json };

  Spelling spelling = Spelling::typed;
  bool allows_truncation = true;
  bool boolean_as_number = false;
  std::string date_format;
  std::string offset_date_format;
  std::string culture;
};

/// `values` as `type`, with null for each that does not convert. `written` says how text among them is spelt.
ArrayPtr to_interim_type(const ArrayPtr& values, const MappedType& type, const MappedType& written,
                         const CopyRules& rules);

/// As text for a delimited file or as JSON text, as the rules say. Null stays null.
ArrayPtr spell_values(const ArrayPtr& values, const MappedType& sink, const CopyRules& rules);

/// Decimals that were read as text, with the digits they had, but no blanks or marks between thousands.
ArrayPtr respell_decimals(const ArrayPtr& texts, const MappedType& sink, const CopyRules& rules);

/// The interim type that holds a column of `type`.
std::string interim_type_name(const arrow::DataType& type);
std::vector<std::string> interim_type_names();

}  // namespace millrace
