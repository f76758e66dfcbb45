#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/json.h"
#include "types/batch.h"

namespace millrace {

/// As Data Flow Script spells it: `integer`, `decimal(10,2)`, `string[]`, `(id as long)`.
/// A type that the script lacks has the name of the one that expressions compute with.
std::string type_name(const arrow::DataType& type);

/// The type that expressions compute with: signed numbers, and timestamps of microseconds with no zone.
TypePtr computing_type(const TypePtr& type);

/// The script's type of that name, such as `integer`. Nothing for `decimal`, which needs its digits, or another word.
TypePtr scalar_type_named(std::string_view name);
/// Throws an `Error` unless the digits are those of a decimal.
TypePtr decimal_type(std::int64_t precision, std::int64_t scale);
TypePtr timestamp_type();

/// A column's name as a script must write it: in braces unless it is a plain word.
std::string script_name(const std::string& name);

/// The exact type, for plans and pinned schemas. Scalars are short readable strings.
Json type_to_json(const arrow::DataType& type);
TypePtr type_from_json(const Json& json);

}  // namespace millrace
