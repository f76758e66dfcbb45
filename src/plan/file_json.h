#pragma once

#include "formats/input_format.h"

namespace millrace {

/// As a plan lists it.
Json file_to_json(const SourceFile& file);
SourceFile file_from_json(const Json& json);

}  // namespace millrace
