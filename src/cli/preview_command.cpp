#include "cli/factory_commands.h"
#include "cli/pipeline_support.h"
#include "cli/rows_text.h"
#include "jobs/mocked_sources.h"

namespace millrace {

void preview_command(const FactoryRequest& request, const JobSettings& settings, Console& console) {
  const auto workspace = open_workspace(request.workspace);
  console.hide(std::shared_ptr<const Secrets>(workspace, &workspace->connections.secrets()));
  GivenParameters given(request.parameters);
  const Preview preview = preview_flow({workspace->factory, workspace->connections, given}, request.name, request.step,
                                       request.rows, with_mocked_sources(settings, workspace->mocks));
  if (console.take_preview) {
    console.take_preview(preview);
    return console.report({preview.report}, {{"has_more", preview.has_more}});
  }
  console.result(console.json ? rows_json(preview) + "\n" : rows_text(preview, true));
  if (preview.has_more) console.message(fmt::format("these are the first {} rows; --rows shows more\n", request.rows));
  console.json = false;
  console.report({preview.report});
}

}  // namespace millrace
