#pragma once

#include <gtest/gtest.h>

#include "designer/flow_editing.h"
#include "pipelines/workspace.h"
#include "support/scratch_folder.h"
#include "testing/script_factory.h"

namespace millrace::designer {

/// A factory with one flow, which is edited as the page edits it.
class EditedFlow {
 public:
  explicit EditedFlow(const std::string& script, const std::map<std::string, std::string>& formats = {}) {
    write_script_factory(folder.root(), script, formats);
    saved_ = std::make_shared<Workspace>(WorkspaceOptions{.factory = folder.root()});
    properties = saved_->factory.get(ResourceKind::data_flow, "flow").properties;
  }

  std::shared_ptr<const Workspace> workspace() const {
    return with_drafts(*saved_, {{ResourceKind::data_flow, "flow", properties}});
  }

  Json outline(const std::string& step = "") const {
    return outline_flow(workspace()->factory, {{"flow", "flow"}, {"step", step}});
  }
  std::string script() const { return outline().at("script"); }

  /// Gives the script.
  std::string edit(const Json& edit) {
    const Json result = edit_flow(workspace()->factory, {{"flow", "flow"}, {"edit", edit}});
    for (const Json& change : result.at("changes")) {
      std::string pointer;
      for (const Json& key : change.at("path"))
        pointer += "/" + (key.is_string() ? key.get<std::string>() : key.dump());
      if (change.contains("value")) {
        properties[Json::json_pointer(pointer)] = change["value"];
      } else {
        properties.patch_inplace(Json::array({{{"op", "remove"}, {"path", pointer}}}));
      }
    }
    return script();
  }

  std::string set(const std::string& step, const std::string& field, const Json& value) {
    return edit({{"action", "set"}, {"step", step}, {"field", field}, {"value", value}});
  }

  Json value(const std::string& step, const std::string& key) const {
    const Json form = outline(step).at("form");
    for (const Json& section : form.at("sections")) {
      for (const Json& field : section.at("fields")) {
        if (field.at("key") == key) return field.at("value");
      }
    }
    return "no such field";
  }

  ScratchFolder folder;
  Json properties;

 private:
  std::shared_ptr<const Workspace> saved_;
};

}  // namespace millrace::designer
