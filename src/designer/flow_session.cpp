#include "designer/flow_session.h"

#include <algorithm>
#include <atomic>

#include "checks/generated_values.h"
#include "designer/source_sample.h"
#include "engine/handing_writer.h"
#include "engine/morsels.h"
#include "engine/run.h"
#include "factory/json_access.h"
#include "jobs/flow_parameters.h"
#include "script/parser.h"
#include "transforms/registry.h"
#include "transforms/rehearsed_steps.h"

namespace millrace::designer {
namespace {

using script::Node;
using script::Statement;

/// A join can make a great many rows of a few thousand.
constexpr std::int64_t most_counted_rows = 1'000'000;
constexpr std::int64_t most_memory_bytes = std::int64_t{512} << 20;
constexpr std::int64_t most_spilled_bytes = std::int64_t{64} << 20;

/// Ends a run at once. Its progress hook could do so only between morsels, and a join can make a million rows of one.
struct EnoughRows {};

Error too_large() { return Error("too-large-to-preview", "the sample grows past what a preview holds"); }

Resources within_preview_limits(Resources resources) {
  // A second thread would only start on rows that the page may not need.
  resources.threads = 1;
  resources.memory_bytes = std::min(resources.memory_bytes, most_memory_bytes);
  resources.on_spill = [spilled = std::make_shared<std::atomic<std::int64_t>>(0)](std::int64_t bytes) {
    if (spilled->fetch_add(bytes) + bytes > most_spilled_bytes) throw too_large();
  };
  return resources;
}

GivenParameters given_parameters(const Json& request) {
  std::vector<std::string> assignments;
  for (const auto& [name, value] : object_property(request, "parameters")) {
    if (value.is_string()) assignments.push_back(name + "=" + value.get<std::string>());
  }
  return GivenParameters(assignments);
}

bool is_computed(const Node& node) {
  return node.kind == script::Kind::parameter || node.kind == script::Kind::call ||
         std::ranges::any_of(node.children, is_computed);
}

/// For a source that cannot be read: its projection will apply to these.
HeldRows columns_of_dataset(const Binding& source) {
  const FlowEnvironment& environment = source.environment;
  const StreamDefinition* entry = environment.definition.find_stream(source.name());
  if (entry == nullptr || !entry->dataset || !projection_of(source).empty()) return {};
  const Resource* dataset = environment.factory.find(ResourceKind::dataset, entry->dataset->name);
  return {dataset == nullptr ? Columns() : schema_columns(dataset->properties)};
}

std::shared_ptr<const SourceSample> sample_as_written(const Statement& statement, Binding& bound,
                                                      const Resources& resources) try {
  std::vector<Diagnostic> reported_already;
  const OptionList& options = find_transformation(statement.operation).options;
  Binding source{statement,
                 {},
                 Arguments(statement.operation, options, bound.environment.context, reported_already),
                 bound.environment,
                 bound.flow};
  return sample_source(source, resources);
} catch (const Error& error) {
  if (error.diagnostic().code == "cancelled") throw;
  return std::make_shared<SourceSample>(SourceSample{.failure = error.diagnostic()});
}

}  // namespace

FlowSession::FlowSession(const Workspace& workspace, const Json& request, Resources resources)
    : sampling_resources_(std::move(resources)),
      resources_(within_preview_limits(sampling_resources_)),
      definition_(load_flow(workspace.factory, text_property(request, "flow"))),
      script_(script::parse_script(definition_.script)),
      given_(given_parameters(request)),
      rehearsal_{.rows_of = [this](Binding& source) { return std::optional(source_rows(source)); },
                 .holds_back = [](const Binding& /*step*/) { return true; }},
      environment_{.factory = workspace.factory,
                   .definition = definition_,
                   .connections = workspace.connections,
                   .given = given_,
                   .resources = resources_,
                   .context = flow_context(script_, {}, given_),
                   .is_preview = true,
                   .run_now = [this](const Plan& plan, const BatchHandler& handle) { run(plan, handle); },
                   .rehearsal = &rehearsal_},
      binder_(script_, environment_, flow_) {
  for (Statement& statement : script_.statements) {
    if (statement.operation.text != "source") continue;
    written_sources_.emplace(statement.name.text, statement);
    std::erase_if(statement.operation.children,
                  [](const Node& node) { return node.kind != script::Kind::call && is_computed(node); });
  }
}

const Statement& FlowSession::statement(const std::string& step) const {
  const auto found = std::ranges::find(script_.statements, step, [](const Statement& each) { return each.name.text; });
  if (found == script_.statements.end()) throw Error("unknown-stream", "the flow has no step `{}`", step);
  return *found;
}

const Stream& FlowSession::stream(const std::string& name) { return binder_.stream({.text = name}); }

std::vector<Stream> FlowSession::inputs_of(const std::string& step) {
  std::vector<Stream> inputs;
  for (const Node& input : statement(step).inputs) inputs.push_back(binder_.stream(input));
  return inputs;
}

HeldRows FlowSession::rows(const Stream& stream, std::int64_t most_rows) {
  HeldRows rows{stream.columns};
  std::int64_t room = most_rows;
  const auto keep = [&](const Batch& batch) {
    rows.batches.push_back(slice(batch, 0, std::min(batch.rows, room)));
    room -= batch.rows;
    if (room <= 0) throw EnoughRows();
  };
  try {
    run(flow_.graph.plan_for(stream.node, stream.name, resources_), keep);
  } catch (const EnoughRows&) {
    return rows;
  }
  return rows;
}

std::map<std::string, std::int64_t> FlowSession::count(const std::vector<std::string>& streams) {
  std::map<std::string, std::int64_t> counts;
  for (const std::string& name : streams) stream(name);
  Graph graph = flow_.graph;
  for (const std::string& name : streams) graph.add(stream(name).node, Sink{.name = name});
  const auto open_sink = [&](const Sink& sink) {
    return handing_writer([&count = counts[sink.name]](const Batch& batch) {
      count += batch.rows;
      if (count > most_counted_rows) throw too_large();
    });
  };
  run_plan(graph.to_plan(resources_), {.open_sink = open_sink}, resources_);
  return counts;
}

const SourceSample* FlowSession::sample_of(const std::string& step) const {
  const auto found = samples_.find(step);
  return found == samples_.end() ? nullptr : found->second.get();
}

HeldRows FlowSession::source_rows(Binding& source) {
  if (source.statement.operation.text != "source") return {};
  const bool is_own = &source.environment == &environment_;
  const auto sample =
      sample_as_written(is_own ? written_sources_.at(source.name()) : source.statement, source, sampling_resources_);
  if (is_own) samples_[source.name()] = sample;
  if (sample->failure && !is_own) source.warn(Error(*sample->failure));
  rests_on_sample_ = rests_on_sample_ || sample->is_partial;
  lacks_data_ = lacks_data_ || sample->failure.has_value();
  return sample->failure ? columns_of_dataset(source) : sample->rows;
}

void FlowSession::run(const Plan& plan, const BatchHandler& handle) const {
  run_plan(plan, {.open_sink = [&](const Sink& /*sink*/) { return handing_writer(handle); }}, resources_);
}

}  // namespace millrace::designer
