#pragma once

#include <string_view>

#include "base/json.h"
#include "pipeline_expressions/timestamp.h"

namespace millrace::pipeline_expressions {

/// What expressions can see. Values are lent, so that reading one property of a large output copies nothing else.
class Context {
 public:
  virtual ~Context() = default;

  /// What an accessor gives, or null if it has no value here. It must last until the evaluation ends.
  /// `accessor` is `pipeline`, `item`, `dataset`, `linkedService`, `trigger` or `triggerBody`; or, with a `name` in
  /// any case, `variables` or `activity`.
  virtual const Json* find(std::string_view accessor, std::string_view name) const = 0;

  virtual Timestamp now() const { return Timestamp::now(); }
};

}  // namespace millrace::pipeline_expressions
