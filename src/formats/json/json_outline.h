#pragma once

#include "formats/documents/outline.h"
#include "formats/text_input.h"

namespace millrace {

/// Finds cuts between documents and between the items of large arrays. It follows only brackets and strings: what is
/// malformed is left for the parser to report.
Outline outline_json(const TextInput& input, const Resources& resources);

}  // namespace millrace
