#pragma once

#include <optional>
#include <string>
#include <vector>

#include "designer/flow_draft.h"

/// Edits of which steps a flow has, what they are called and what they read. References follow.
namespace millrace::designer {

/// The step that reads a stream, and the place of that stream among its inputs.
struct StepLink {
  std::string step;
  std::size_t input = 0;
};

struct NewStep {
  /// The name but for its number.
  std::string stem;
  /// Such as `filter(true())`.
  std::string operation;
  std::vector<std::string> outputs = {};
};

/// It reads `stream`, unless that is empty. Gives its name.
std::string add_step(FlowDraft& draft, const NewStep& step, const std::string& stream);
/// Takes the step out from where it is, and has the link pass through it.
void move_step(FlowDraft& draft, const std::string& step, const StepLink& into);
/// Those that read it read its first input instead.
void remove_step(FlowDraft& draft, const std::string& step);
void rename_step(FlowDraft& draft, const std::string& step, const std::string& name);

std::vector<std::string> input_names(const script::Statement& statement);
const std::string& stream_of_link(const FlowDraft& draft, const StepLink& link);
/// Fails if the step would come to read itself.
void set_inputs(FlowDraft& draft, const std::string& step, const std::vector<std::string>& streams);
/// A name that takes the place of another is a rename. The readers of an output that goes are disconnected.
void set_outputs(FlowDraft& draft, const std::string& step, const std::vector<std::string>& names);

/// The name in `after` that has taken the place of `before[index]`, if one has.
std::optional<std::string> new_name_of(const std::vector<std::string>& before, const std::vector<std::string>& after,
                                       std::size_t index);
/// `stem` and the lowest number that makes a name not yet taken, in any letter case.
std::string unused_name(const std::string& stem, const std::vector<std::string>& taken);
/// Fails on a name that is not a word, or that occurs twice.
void check_distinct_words(const std::vector<std::string>& names);

}  // namespace millrace::designer
