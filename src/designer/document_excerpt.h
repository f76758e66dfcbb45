#pragma once

#include "formats/input_format.h"

namespace millrace::designer {

/// To a flow, a document is one row however large. This puts a small, well-formed document in the place of a large one
/// that has been surveyed: all that lies around its long lists, and their first and last records. False, with the
/// file left as it is, if it is small or can be read a few rows at a time.
bool replace_with_excerpt(SourceFile& file, const InputFormat& format, const Resources& resources);

}  // namespace millrace::designer
