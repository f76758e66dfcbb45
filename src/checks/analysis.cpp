#include "checks/analysis.h"

#include "transforms/rehearsal.h"

namespace millrace {

std::map<std::string, StepFigures> analyze_flow(const FactoryContext& context, const std::string& flow,
                                                JobSettings settings) {
  Rehearsal rehearsal = settings.rehearsal ? *settings.rehearsal : Rehearsal();
  rehearsal.holds_back = [](const Binding& /*step*/) { return true; };
  settings.rehearsal = std::make_shared<Rehearsal>(std::move(rehearsal));
  return run_flow(context, {.flow = flow}, settings).counts.steps;
}

}  // namespace millrace
