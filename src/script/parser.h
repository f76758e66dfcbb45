#pragma once

#include "script/syntax.h"

namespace millrace::script {

/// These throw an `Error` with a span at the first mistake.
Script parse_script(SourceText source);
Script parse_library(SourceText source);
Node parse_expression(SourceText source);
Node parse_type(SourceText source);

}  // namespace millrace::script
