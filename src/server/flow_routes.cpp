#include "designer/flow_editing.h"
#include "designer/flow_preview.h"
#include "designer/saved_values.h"
#include "designer/source_sample.h"
#include "factory/json_access.h"
#include "server/routes.h"

namespace millrace {
namespace {

template <auto answer>
Json of_text(const ApiCall& call) {
  return answer(call.workspace->factory, call.body);
}

template <auto answer>
Json of_data(const ApiCall& call) {
  return answer(*call.workspace, call.body, call.settings.resources);
}

Json drop_samples(const ApiCall& call) {
  designer::drop_samples(call.workspace->factory, text_property(call.body, "flow"));
  return Json::object();
}

Json saved_values(const ApiCall& call) {
  return designer::saved_values(call.workspace->factory, text_property(call.body, "flow"));
}

Json save_values(const ApiCall& call) {
  designer::save_values(call.workspace->factory, text_property(call.body, "flow"), text_property(call.body, "name"),
                        property(call.body, "values"));
  return Json::object();
}

}  // namespace

std::vector<ApiRoute> flow_routes() {
  return {
      designer_route("flows/palette", [](const ApiCall& /*call*/) { return designer::flow_palette(); }),
      designer_route("flows/outline", of_text<designer::outline_flow>),
      designer_route("flows/edit", of_text<designer::edit_flow>),
      designer_route("flows/status", of_data<designer::flow_status>),
      designer_route("flows/preview", of_data<designer::preview_stream>),
      designer_route("flows/statistics", of_data<designer::stream_statistics>),
      designer_route("flows/input-columns", of_data<designer::input_columns>),
      designer_route("flows/drop-samples", drop_samples),
      designer_route("flows/values", saved_values),
      designer_route("flows/values/save", save_values),
  };
}

}  // namespace millrace
