#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "pipeline_expressions/context.h"

/// The `@...` language of pipelines, datasets and linked services.
namespace millrace::pipeline_expressions {

/// The value of one JSON string: `@expression`, `text @{expression} text`, or plain text.
Json evaluate_string(std::string_view text, const Context& context);

/// `tree` with every string evaluated, and every `{"value": ..., "type": "Expression"}` replaced by its value.
Json evaluate(const Json& tree, const Context& context);

/// The same, in an object of what the accessors return: `pipeline`, `variables`, `activities`, `item`, `dataset`,
/// `linkedService`, `trigger` and `triggerBody`. Any may be absent.
Json evaluate_string(std::string_view text, const Json& context);
Json evaluate(const Json& tree, const Json& context);

/// Stands in a context for a value that nobody supplied. An expression that uses it fails with this message and hint.
Json missing_value(const std::string& message, const std::string& hint);

}  // namespace millrace::pipeline_expressions
