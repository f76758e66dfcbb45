#pragma once

#include "plan/step.h"

namespace millrace {

/// A blocking step that shows what it does, so that a cluster can share the work out.
template <class Terms>
class DescribedStep : public BlockingStep {
 public:
  virtual const Terms& terms() const = 0;
};

/// Null if the step is of another kind, or is none.
template <class Terms>
const Terms* terms_of(const StepPtr& step) {
  const auto* described = dynamic_cast<const DescribedStep<Terms>*>(step.get());
  return described == nullptr ? nullptr : &described->terms();
}

}  // namespace millrace
