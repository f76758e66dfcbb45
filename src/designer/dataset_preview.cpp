#include "designer/dataset_preview.h"

#include "designer/flow_preview.h"
#include "designer/flow_session.h"
#include "designer/source_sample.h"

namespace millrace::designer {

Json preview_dataset(const Workspace& workspace, const std::string& dataset, const Json& parameters,
                     const Resources& resources) {
  const std::string stream = "rows";
  const Json source{{"name", stream}, {"dataset", {{"referenceName", dataset}}}};
  const Json settings{{"sources", Json::array({source})}, {"script", "source(allowSchemaDrift: true) ~> " + stream}};
  const Draft flow{ResourceKind::data_flow, "dataset/" + dataset,
                   Json{{"type", "MappingDataFlow"}, {"typeProperties", settings}}};
  const std::shared_ptr<const Workspace> drafted = with_drafts(workspace, {flow});
  const Json request{{"flow", flow.name}, {"stream", stream}, {"parameters", parameters}};
  // The sample of a table would otherwise outlast its rows.
  drop_samples(drafted->factory, flow.name);
  try {
    FlowSession session(*drafted, request, resources);
    session.stream(stream);
    if (const SourceSample* sample = session.sample_of(stream); sample != nullptr && sample->failure) {
      throw Error(*sample->failure);
    }
    return preview_stream(*drafted, request, resources);
  } catch (const Error& error) {
    throw Error(drafted->connections.secrets().redact(error.diagnostic()));
  }
}

}  // namespace millrace::designer
