#pragma once

#include <string>

#include "base/json.h"
#include "types/batch.h"

namespace millrace {

/// As Data Flow Script spells it: `integer`, `decimal(10,2)`, `string[]`, `(id as long)`.
/// A type that the script lacks has the name of the one that expressions compute with.
std::string type_name(const arrow::DataType& type);

/// A column's name as a script must write it: in braces unless it is a plain word.
std::string script_name(const std::string& name);

/// The exact type, for plans and pinned schemas. Scalars are short readable strings.
Json type_to_json(const arrow::DataType& type);
TypePtr type_from_json(const Json& json);

}  // namespace millrace
