#pragma once

#include <cstdint>
#include <string>

#include "base/json.h"
#include "types/batch.h"

namespace millrace {

/// A JSON reader may round a long decimal, so a plan holds numbers in quotes.
enum class Numbers : std::uint8_t { bare, quoted };

/// The one value of a column as JSON text: dates and times as text, bytes in hexadecimal, maps and structs as objects.
std::string value_to_json(const ArrayPtr& value, Numbers numbers);
/// The reverse, from quoted numbers.
ArrayPtr value_from_json(const Json& json, const TypePtr& type);

}  // namespace millrace
