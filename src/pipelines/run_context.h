#pragma once

#include <functional>

#include "pipeline_expressions/context.h"
#include "pipelines/times.h"

namespace millrace {

/// What expressions see at one moment of the run's clock.
class RunContext : public pipeline_expressions::Context {
 public:
  using Finder = std::function<const Json*(std::string_view accessor, std::string_view name)>;

  RunContext(Finder finder, Instant now) : finder_(std::move(finder)), now_(now) {}

  const Json* find(std::string_view accessor, std::string_view name) const override { return finder_(accessor, name); }
  pipeline_expressions::Timestamp now() const override { return {now_}; }

 private:
  Finder finder_;
  Instant now_;
};

}  // namespace millrace
