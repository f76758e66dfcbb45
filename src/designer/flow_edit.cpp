#include <algorithm>

#include "base/text.h"
#include "designer/field_values.h"
#include "designer/flow_editing.h"
#include "factory/json_access.h"
#include "transforms/registry.h"

namespace millrace::designer {
namespace {

StepLink link_of(const Json& json) {
  return {text_property(json, "step"), static_cast<std::size_t>(integer_property(json, "input", 0))};
}

std::string add(FlowDraft& draft, const Json& edit) {
  const std::string_view operation = find_transformation({.text = text_property(edit, "operation")}).name;
  const StepForm form = *std::ranges::find(step_forms(), operation, &StepForm::operation);
  if (form.operation == "source" || form.operation == "input") return add_step(draft, form.fresh, "");
  if (!edit.contains("into")) return add_step(draft, form.fresh, text_property(edit, "after"));
  const StepLink link = link_of(edit["into"]);
  std::string step = add_step(draft, form.fresh, std::string(stream_of_link(draft, link)));
  move_step(draft, step, link);
  return step;
}

/// With no place given, the stream is one more input, or takes the place of the last if the step has all that it takes.
void connect(FlowDraft& draft, const std::string& step, const Json& edit) {
  const std::size_t most = find_transformation(draft.step(step).operation).most_inputs;
  if (most == 0) throw Error("bad-inputs", "`{}` takes no input", step);
  std::vector<std::string> inputs = input_names(draft.step(step));
  const auto wanted = static_cast<std::size_t>(integer_property(edit, "input", std::ssize(inputs)));
  const std::size_t place = std::min({wanted, inputs.size(), most - 1});
  inputs.resize(std::max(inputs.size(), place + 1));
  inputs[place] = text_property(edit, "stream");
  set_inputs(draft, step, inputs);
}

void disconnect(FlowDraft& draft, const StepLink& link) {
  stream_of_link(draft, link);
  std::vector<std::string> inputs = input_names(draft.step(link.step));
  inputs.erase(inputs.begin() + static_cast<std::ptrdiff_t>(link.input));
  set_inputs(draft, link.step, inputs);
}

/// Text that does not parse is kept all the same, and the lists wait until it does.
void set_script(FlowDraft& draft, std::string text) try {
  draft.set_text(std::move(text));
  draft.match_entries_to_script();
} catch (const Error& error) {
  if (!error.has_place()) throw;
}

/// A name under which the flow's callers pass a value.
struct PassedName {
  std::string member;  ///< Of the reference to the flow.
  std::string before;
  std::string after;
};

/// Adds each reference to `flow` in `value` that passes a value under the old name. `caller` has the path to `value`.
void find_callers(const Json& value, const std::string& flow, const PassedName& name, Json& caller, Json& callers) {
  if (!value.is_structured()) return;
  const bool is_call = equal_ignoring_case(text_property(value, "referenceName"), flow) &&
                       equal_ignoring_case(text_property(value, "type"), "DataFlowReference");
  if (is_call && property(value, name.member).contains(name.before)) {
    callers.push_back(caller);
    callers.back()["path"].push_back(name.member);
  }
  for (std::size_t index = 0; const auto& [key, part] : value.items()) {
    caller["path"].push_back(value.is_array() ? Json(index++) : Json(key));
    find_callers(part, flow, name, caller, callers);
    caller["path"].erase(caller["path"].size() - 1);
  }
}

Json callers_passing(const Factory& factory, const std::string& flow, const std::vector<PassedName>& names) {
  Json callers = Json::array();
  for (const PassedName& name : names) {
    for (const ResourceKind kind : {ResourceKind::pipeline, ResourceKind::data_flow}) {
      for (const Resource* resource : factory.readable(kind)) {
        Json caller{{"kind", folder_of(kind)},
                    {"name", resource->name},
                    {"path", Json::array()},
                    {"from", name.before},
                    {"to", name.after}};
        find_callers(resource->properties, flow, name, caller, callers);
      }
    }
  }
  return callers;
}

}  // namespace

Json edit_flow(const Factory& factory, const Json& request) {
  FlowDraft draft(factory.get(ResourceKind::data_flow, text_property(request, "flow")));
  const Json& edit = property(request, "edit");
  const std::string action = text_property(edit, "action");
  std::string step = text_property(edit, "step");
  std::vector<PassedName> renamed;
  if (action == "add") {
    step = add(draft, edit);
  } else if (action == "move") {
    move_step(draft, step, link_of(property(edit, "into")));
  } else if (action == "connect") {
    connect(draft, step, edit);
  } else if (action == "disconnect") {
    disconnect(draft, link_of(property(edit, "link")));
  } else if (action == "rename") {
    renamed = {{"datasetParameters", step, text_property(edit, "name")}};
    rename_step(draft, step, renamed[0].after);
    step = renamed[0].after;
  } else if (action == "remove") {
    remove_step(draft, std::exchange(step, ""));
  } else if (action == "set") {
    write_field(draft, factory, step, text_property(edit, "field"), property(edit, "value"));
  } else if (action == "list") {
    draft.list(step);
  } else if (action == "parameters") {
    for (const auto& [before, after] : write_parameters(draft, rows_from_json(property(edit, "rows"))))
      renamed.push_back({"parameters", before, after});
  } else if (action == "script") {
    set_script(draft, text_property(edit, "text"));
  } else {
    throw Error("bad-request", "a flow has no edit `{}`", action);
  }
  Json result{{"changes", draft.changes()},
              {"callers", callers_passing(factory, text_property(request, "flow"), renamed)}};
  if (step.empty()) return result;
  result["step"] = step;
  if (Json path = draft.entry_path(step); !path.is_null()) result["entry"] = std::move(path);
  return result;
}

}  // namespace millrace::designer
